package dev.warren.broker.client;

import dev.warren.broker.port.ConsumerSpec;
import dev.warren.broker.port.Reading;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A consumer, as its channel knows it. */
final class Subscription {
  final Inbound inbound;
  final Source source;
  final String tag;
  final Octets encodedTag;
  final ConsumerSpec spec;
  final boolean noAck;

  /** For a stream: where it would go on at another shard. */
  @Nullable Reading reading;

  // For operators.
  FieldTable arguments = FieldTable.EMPTY;
  boolean singleActive;
  @Nullable CompletableFuture<Void> inquiry;

  Subscription(Inbound inbound, Source source, String tag, ConsumerSpec spec) {
    this.inbound = inbound;
    this.source = source;
    this.tag = tag;
    this.encodedTag = Octets.of(tag);
    this.spec = spec;
    this.noAck = spec.noAck();
    this.reading = spec.reading();
  }
}
