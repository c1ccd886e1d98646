/** The runtime under a broker, and its single-node form. The cluster module has the other. */
@NullMarked
package dev.warren.broker.node;

import org.jspecify.annotations.NullMarked;
