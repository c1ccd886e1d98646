/** Converts between AMQP 1.0 messages and what the broker stores. */
@NullMarked
package dev.warren.amqp10.message;

import org.jspecify.annotations.NullMarked;
