/**
 * What a shard's queues hold, and the commands that change it. Nothing here reads a clock, the
 * topology or a consumer.
 */
@NullMarked
package dev.warren.broker.queue;

import org.jspecify.annotations.NullMarked;
