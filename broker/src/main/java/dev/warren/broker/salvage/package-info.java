/** Examines a stopped node's data, and copies what is sound. */
@NullMarked
package dev.warren.broker.salvage;

import org.jspecify.annotations.NullMarked;
