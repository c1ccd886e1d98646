/** Carries requests to whichever node leads a shard, and keeps them whole through a failover. */
@NullMarked
package dev.warren.cluster.forward;

import org.jspecify.annotations.NullMarked;
