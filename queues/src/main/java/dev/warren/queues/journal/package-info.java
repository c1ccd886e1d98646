/** Committing a shard's commands, and giving its journal's space back. */
@NullMarked
package dev.warren.queues.journal;

import org.jspecify.annotations.NullMarked;
