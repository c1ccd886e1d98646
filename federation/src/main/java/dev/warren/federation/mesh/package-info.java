/**
 * The event mesh: its protocol, the connections that this site dials or accepts, and their events.
 */
@NullMarked
package dev.warren.federation.mesh;

import org.jspecify.annotations.NullMarked;
