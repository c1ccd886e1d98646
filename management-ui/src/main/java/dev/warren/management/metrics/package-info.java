/** One node's figures for Prometheus. */
@NullMarked
package dev.warren.management.metrics;

import org.jspecify.annotations.NullMarked;
