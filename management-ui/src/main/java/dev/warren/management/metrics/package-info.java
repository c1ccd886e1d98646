/** One node's metrics for Prometheus. */
@NullMarked
package dev.warren.management.metrics;

import org.jspecify.annotations.NullMarked;
