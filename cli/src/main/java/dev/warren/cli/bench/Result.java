package dev.warren.cli.bench;

import org.HdrHistogram.Histogram;

/**
 * The measurements of one benchmark round.
 *
 * @param latenciesUs from publish to delivery, if the workload has a rate
 */
record Result(double messagesPerSecond, Histogram latenciesUs) {}
