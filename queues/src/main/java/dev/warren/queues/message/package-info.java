/** A message's stored form, and the reasons for which one is dropped. */
@NullMarked
package dev.warren.queues.message;

import org.jspecify.annotations.NullMarked;
