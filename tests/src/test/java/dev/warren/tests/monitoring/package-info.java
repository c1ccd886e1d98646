/** The figures, health checks and metrics that operators watch. */
@NullMarked
package dev.warren.tests.monitoring;

import org.jspecify.annotations.NullMarked;
