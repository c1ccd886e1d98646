/**
 * RabbitMQ's definitions format. Each {@code *Json} class reads, checks and writes one kind of
 * entry by itself; {@link dev.warren.broker.definitions.Draft} checks entries against the topology.
 */
@NullMarked
package dev.warren.broker.definitions;

import org.jspecify.annotations.NullMarked;
