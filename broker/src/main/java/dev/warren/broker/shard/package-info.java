/** The thread that decides for a set of queues: dispatch, limits, expiry, dead letters. */
@NullMarked
package dev.warren.broker.shard;

import org.jspecify.annotations.NullMarked;
