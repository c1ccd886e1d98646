package dev.warren.cli.bench;

import org.HdrHistogram.Histogram;

/**
 * What one round measured.
 *
 * @param latenciesUs from publish to delivery, if the workload has a rate
 */
record Result(double messagesPerSecond, Histogram latenciesUs) {}
