/** Reads Erlang terms, in which RabbitMQ's advanced.config and rabbitmq.config are written. */
@NullMarked
package dev.warren.launcher.terms;

import org.jspecify.annotations.NullMarked;
