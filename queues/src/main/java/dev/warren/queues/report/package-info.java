/** The figures that a shard counts and reports for its queues. */
@NullMarked
package dev.warren.queues.report;

import org.jspecify.annotations.NullMarked;
