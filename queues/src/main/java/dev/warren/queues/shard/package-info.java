/** A shard: its thread, and the leader that wires the other packages together. */
@NullMarked
package dev.warren.queues.shard;

import org.jspecify.annotations.NullMarked;
