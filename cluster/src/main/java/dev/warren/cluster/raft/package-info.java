/** Apache Ratis, running over the nodes' own connections. */
@NullMarked
package dev.warren.cluster.raft;

import org.jspecify.annotations.NullMarked;
