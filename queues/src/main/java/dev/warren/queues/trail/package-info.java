/** The trail of each key: how a shard stores it, and how it is searched. */
@NullMarked
package dev.warren.queues.trail;

import org.jspecify.annotations.NullMarked;
