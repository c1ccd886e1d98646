/** Snapshots of a node for its operators, taken on demand and gathered from the whole cluster. */
@NullMarked
package dev.warren.broker.insight;

import org.jspecify.annotations.NullMarked;
