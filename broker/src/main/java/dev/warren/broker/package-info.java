/** Topology, queues, policies, access, and the in-process client API. */
@NullMarked
package dev.warren.broker;

import org.jspecify.annotations.NullMarked;
