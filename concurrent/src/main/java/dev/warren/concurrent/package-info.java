/** Small helpers for futures and executors, which every other module may use. */
@NullMarked
package dev.warren.concurrent;

import org.jspecify.annotations.NullMarked;
