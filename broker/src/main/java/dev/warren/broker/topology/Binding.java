package dev.warren.broker.topology;

import dev.warren.codec.FieldTable;

/** A route from an exchange to a queue or to another exchange. */
public record Binding(
    String vhost,
    String source,
    String destination,
    boolean toQueue,
    String key,
    FieldTable arguments) {}
