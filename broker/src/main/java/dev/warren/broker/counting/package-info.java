/** Counts what happens, at the cost of a plain addition for each message. */
@NullMarked
package dev.warren.broker.counting;

import org.jspecify.annotations.NullMarked;
