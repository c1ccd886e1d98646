/** The requests that a shard takes, and the events that it answers with. */
@NullMarked
package dev.warren.queues.request;

import org.jspecify.annotations.NullMarked;
