/** Replicates the topology, the members and their leases as one Raft state machine. */
@NullMarked
package dev.warren.cluster.topology;

import org.jspecify.annotations.NullMarked;
