/** Moving a queue with its messages from one shard to another. */
@NullMarked
package dev.warren.queues.move;

import org.jspecify.annotations.NullMarked;
