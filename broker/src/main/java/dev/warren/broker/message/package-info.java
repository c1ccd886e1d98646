/** A message as it is stored and handed between threads. */
@NullMarked
package dev.warren.broker.message;

import org.jspecify.annotations.NullMarked;
