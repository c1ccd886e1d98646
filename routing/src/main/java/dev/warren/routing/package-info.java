/** The exchange types, which find a message's destinations from its routing key and headers. */
@NullMarked
package dev.warren.routing;

import org.jspecify.annotations.NullMarked;
