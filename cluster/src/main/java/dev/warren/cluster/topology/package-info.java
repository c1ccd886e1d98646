/** The topology, the members and their leases, as one replicated state machine. */
@NullMarked
package dev.warren.cluster.topology;

import org.jspecify.annotations.NullMarked;
