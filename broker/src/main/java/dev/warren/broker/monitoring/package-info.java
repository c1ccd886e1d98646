/** Collecting reports from all nodes, and keeping their history. */
@NullMarked
package dev.warren.broker.monitoring;

import org.jspecify.annotations.NullMarked;
