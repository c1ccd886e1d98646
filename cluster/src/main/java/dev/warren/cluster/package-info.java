/** Several nodes as one broker: forming, membership, placement and upkeep. */
@NullMarked
package dev.warren.cluster;

import org.jspecify.annotations.NullMarked;
