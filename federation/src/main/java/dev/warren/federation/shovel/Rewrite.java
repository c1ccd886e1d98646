package dev.warren.federation.shovel;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.federation.pump.Transform;
import dev.warren.queues.message.Address;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives a message the address, properties and headers that a shovel's destination asks for. */
final class Rewrite implements Transform {
  private static final String TRAIL = "x-shovelled";

  private final ShovelSpec.Destination to;
  private final FieldValue hop;
  private final boolean keepsProperties;
  private final @Nullable SectionRewrite sections;
  private @Nullable Address lastFrom;
  private Address lastTo = new Address("", Octets.EMPTY);

  /** {@code hop} is this shovel's entry in the forward headers. */
  Rewrite(ShovelSpec.Destination to, FieldTable hop) {
    this.to = to;
    this.hop = FieldValue.of(hop);
    this.sections = to.sections() == null ? null : new SectionRewrite(to.sections(), to, hop);
    this.keepsProperties =
        to.properties().equals(BasicProperties.EMPTY)
            && !to.forwardHeaders()
            && !to.timestampHeader();
  }

  @Override
  public boolean apply(LinkMessage message) {
    if (message.address() != lastFrom) {
      lastFrom = message.address();
      Address next = readdress(lastFrom);
      if (!next.exchange().equals(lastTo.exchange())
          || !next.routingKey().equals(lastTo.routingKey())) {
        lastTo = next;
      }
    }
    message.setAddress(lastTo);
    if (sections != null) {
      sections.apply(message);
    } else if (!keepsProperties) {
      if (!to.properties().equals(BasicProperties.EMPTY)) {
        message.dropSections();
      }
      message.setProperties(rewrite(message.properties().decode(), to.properties()));
    }
    return true;
  }

  private Address readdress(Address from) {
    if (to.queue() != null) {
      return new Address("", Octets.of(to.queue()));
    }
    return new Address(
        to.exchange() == null ? from.exchange() : to.exchange(),
        to.exchangeKey() == null ? from.routingKey() : Octets.of(to.exchangeKey()));
  }

  private BasicProperties rewrite(BasicProperties own, BasicProperties set) {
    return new BasicProperties(
        or(set.contentType(), own.contentType()),
        or(set.contentEncoding(), own.contentEncoding()),
        stamp(merged(own.headers(), set.headers())),
        or(set.deliveryMode(), own.deliveryMode()),
        or(set.priority(), own.priority()),
        or(set.correlationId(), own.correlationId()),
        or(set.replyTo(), own.replyTo()),
        or(set.expiration(), own.expiration()),
        or(set.messageId(), own.messageId()),
        or(set.timestamp(), own.timestamp()),
        or(set.type(), own.type()),
        or(set.userId(), own.userId()),
        or(set.appId(), own.appId()),
        or(set.clusterId(), own.clusterId()));
  }

  private static @Nullable FieldTable merged(@Nullable FieldTable own, @Nullable FieldTable set) {
    return own == null || set == null
        ? or(set, own)
        : FieldTable.builder().putAll(own).putAll(set).build();
  }

  private static <T> @Nullable T or(@Nullable T first, @Nullable T second) {
    return first != null ? first : second;
  }

  private @Nullable FieldTable stamp(@Nullable FieldTable given) {
    if (!to.forwardHeaders() && !to.timestampHeader()) {
      return given;
    }
    FieldTable headers = given == null ? FieldTable.EMPTY : given;
    if (to.forwardHeaders()) {
      List<FieldValue> trail = new ArrayList<>(List.of(hop));
      if (headers.get(TRAIL) instanceof FieldValue.Array earlier) {
        trail.addAll(earlier.values());
      }
      headers = headers.with(TRAIL, new FieldValue.Array(trail));
    }
    return to.timestampHeader()
        ? headers.with("x-shovelled-timestamp", FieldValue.of(System.currentTimeMillis() / 1000))
        : headers;
  }
}
