/**
 * Tells subscribers what happens in the broker, through {@code amq.rabbitmq.event} and {@code
 * amq.rabbitmq.log}.
 */
@NullMarked
package dev.warren.broker.events;

import org.jspecify.annotations.NullMarked;
