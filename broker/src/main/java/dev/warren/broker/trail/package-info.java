/** Looks up the trail of a key at this site, and holds the trail's limits. */
@NullMarked
package dev.warren.broker.trail;

import org.jspecify.annotations.NullMarked;
