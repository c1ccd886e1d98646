/** Moves messages from a queue at one endpoint to another endpoint. */
@NullMarked
package dev.warren.federation.pump;

import org.jspecify.annotations.NullMarked;
