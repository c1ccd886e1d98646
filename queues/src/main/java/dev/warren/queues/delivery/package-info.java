/** Handing messages to consumers, and carrying out their acks and rejections. */
@NullMarked
package dev.warren.queues.delivery;

import org.jspecify.annotations.NullMarked;
