package dev.warren.broker.report;

import dev.warren.queues.report.Throughput;

/** What a node's clients have published to one exchange. */
public record ExchangeReport(String vhost, String name, Throughput throughput) {}
