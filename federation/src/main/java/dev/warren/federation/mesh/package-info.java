/** The dialling side of the event mesh. What each site stores and allows is the broker's. */
@NullMarked
package dev.warren.federation.mesh;

import org.jspecify.annotations.NullMarked;
