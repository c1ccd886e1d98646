/** Finds and removes an erasure's messages in all queues of a shard. */
@NullMarked
package dev.warren.queues.erasure;

import org.jspecify.annotations.NullMarked;
