/** Creating, changing and deleting a shard's queues and their consumers. */
@NullMarked
package dev.warren.queues.lifecycle;

import org.jspecify.annotations.NullMarked;
