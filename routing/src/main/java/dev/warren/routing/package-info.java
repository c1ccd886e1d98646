/** Exchange types and bindings: key and headers in, destinations out. */
@NullMarked
package dev.warren.routing;

import org.jspecify.annotations.NullMarked;
