package dev.warren.broker.insight;

import dev.warren.broker.counting.Flow;

/** What a node's clients have published to one exchange. */
public record ExchangeReport(String vhost, String name, Flow flow) {}
