/** Replicates a journal with Raft, using MicroRaft over the nodes' own connections. */
@NullMarked
package dev.warren.cluster.raft;

import org.jspecify.annotations.NullMarked;
