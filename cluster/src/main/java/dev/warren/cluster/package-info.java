/** Runs several nodes as one broker: forming a cluster, membership, and the placement of queues. */
@NullMarked
package dev.warren.cluster;

import org.jspecify.annotations.NullMarked;
