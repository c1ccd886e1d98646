/** A link's connection to a broker: another one over a socket, or this one. */
@NullMarked
package dev.warren.federation.endpoint;

import org.jspecify.annotations.NullMarked;
