/** Sending messages from one shard to another, exactly once. */
@NullMarked
package dev.warren.queues.outbox;

import org.jspecify.annotations.NullMarked;
