/** The consuming side of a channel. */
@NullMarked
package dev.warren.broker.consuming;

import org.jspecify.annotations.NullMarked;
