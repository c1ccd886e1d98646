/** Shovels, from parameters and from a node's files. */
@NullMarked
package dev.warren.federation.shovel;

import org.jspecify.annotations.NullMarked;
