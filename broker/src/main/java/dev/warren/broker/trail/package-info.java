/** Looks up the trail of a key at this site. */
@NullMarked
package dev.warren.broker.trail;

import org.jspecify.annotations.NullMarked;
