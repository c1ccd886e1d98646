/** Authenticated, encrypted connections between nodes, all on one port. */
@NullMarked
package dev.warren.cluster.net;

import org.jspecify.annotations.NullMarked;
