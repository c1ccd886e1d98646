/** A shard's stored state, the commands that change it, and salvaging it from a damaged journal. */
@NullMarked
package dev.warren.queues.state;

import org.jspecify.annotations.NullMarked;
