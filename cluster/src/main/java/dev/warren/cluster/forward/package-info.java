/** Carries requests to whichever node leads a shard, and resends them after a failover. */
@NullMarked
package dev.warren.cluster.forward;

import org.jspecify.annotations.NullMarked;
