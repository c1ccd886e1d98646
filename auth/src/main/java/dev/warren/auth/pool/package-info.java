/** The threads on which backends wait for their services. */
@NullMarked
package dev.warren.auth.pool;

import org.jspecify.annotations.NullMarked;
