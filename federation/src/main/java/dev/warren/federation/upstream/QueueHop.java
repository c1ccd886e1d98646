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
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Readdresses a message to the federated queue, and counts its visits to the upstream's. */
final class QueueHop implements Transform {
  private static final String VISITS = "visit-count";

  private final Address address;
  private final String queue;
  private final String uri;
  private final boolean trustsUserId;

  QueueHop(QueueLink link, Endpoint source) {
    this.address = new Address("", Octets.of(link.localName));
    this.queue = link.localName;
    this.uri = source.uri().shown();
    this.trustsUserId = link.upstream.trustsUserId();
  }

  @Override
  public boolean apply(LinkMessage message) {
    BasicProperties properties = message.properties().decode();
    FieldTable headers = Objects.requireNonNullElse(properties.headers(), FieldTable.EMPTY);
    List<FieldValue> earlier = HopLists.in(headers.get(RECEIVED_FROM));
    if (earlier.isEmpty()) {
      headers =
          headers
              .with("x-original-exchange", FieldValue.of(message.address().exchange()))
              .with(
                  "x-original-routing-key",
                  new FieldValue.LongString(message.address().routingKey()));
    }
    FieldValue copies = headers.get("CC");
    if (copies != null) {
      // The default exchange would send it to the queues of those names too.
      headers = headers.without("CC").with("x-original-cc", copies);
    }
    properties = properties.withHeaders(headers.with(RECEIVED_FROM, withHop(earlier, message)));
    message.setProperties(trustsUserId ? properties : properties.withoutUserId());
    message.setAddress(address);
    return true;
  }

  private FieldValue withHop(List<FieldValue> earlier, LinkMessage message) {
    List<FieldValue> others = new ArrayList<>();
    long visits = 0;
    for (FieldValue each : earlier) {
      if (each instanceof FieldValue.Table hop
          && uri.equals(hop.value().text("uri"))
          && queue.equals(hop.value().text("queue"))) {
        visits = Objects.requireNonNullElse(hop.value().number(VISITS), 0L);
      } else {
        others.add(each);
      }
    }
    FieldTable latest =
        FieldTable.builder()
            .put("uri", uri)
            .put("queue", queue)
            .put("redelivered", message.redelivered())
            .put(VISITS, visits + 1)
            .build();
    return HopLists.of(latest, others.stream());
  }
}
