package dev.warren.federation.upstream;

import static dev.warren.routing.HopLimit.RECEIVED_FROM;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.federation.pump.Transform;
import dev.warren.queues.message.Address;
import dev.warren.routing.HopLimit;
import java.util.Objects;

/**
 * Readdresses a message to the federated exchange, adds its hop to {@code x-received-from}, and
 * skips it if it has come too far.
 */
final class ExchangeHop implements Transform {
  private final HopLimit limit;
  private final boolean trustsUserId;
  private final FieldTable hop;
  private final FieldTable redeliveredHop;
  private Address lastAddress;

  ExchangeHop(ExchangeLink link, Endpoint source, HopLimit limit) {
    this.limit = limit;
    this.trustsUserId = link.upstream.trustsUserId();
    this.lastAddress = new Address(link.localName, Octets.EMPTY);
    this.hop =
        FieldTable.builder()
            .put("uri", source.uri().shown())
            .put("exchange", link.localName)
            .put("redelivered", false)
            .put("cluster-name", source.site())
            .put("vhost", source.uri().vhost())
            .build();
    this.redeliveredHop = hop.with("redelivered", FieldValue.of(true));
  }

  @Override
  public boolean apply(LinkMessage message) {
    BasicProperties properties = message.properties().decode();
    FieldTable headers = Objects.requireNonNullElse(properties.headers(), FieldTable.EMPTY);
    FieldValue earlier = headers.get(RECEIVED_FROM);
    if (!limit.admits(earlier)) {
      return false;
    }
    FieldValue hops =
        HopLists.of(message.redelivered() ? redeliveredHop : hop, HopLists.in(earlier).stream());
    properties = properties.withHeaders(headers.with(RECEIVED_FROM, hops));
    message.setProperties(trustsUserId ? properties : properties.withoutUserId());
    Octets key = message.address().routingKey();
    if (!key.equals(lastAddress.routingKey())) {
      lastAddress = new Address(lastAddress.exchange(), key);
    }
    message.setAddress(lastAddress);
    return true;
  }
}
