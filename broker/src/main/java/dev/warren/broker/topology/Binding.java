package dev.warren.broker.topology;

import dev.warren.codec.FieldTable;
import dev.warren.codec.record.Tag;

/** A route from an exchange to a queue or to another exchange. */
@Tag("Binding")
public record Binding(
    @Tag("vhost") String vhost,
    @Tag("source") String source,
    @Tag("destination") String destination,
    @Tag("toQueue") boolean toQueue,
    @Tag("key") String key,
    @Tag("arguments") FieldTable arguments) {}
