package dev.warren.federation.pump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.federation.endpoint.FakeEndpoint;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.queues.message.Address;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SpoolFormatTest {
  private static final Address SPOOL = new Address("", Octets.of("amq.held.link"));
  private static final FieldValue KEYS = new FieldValue.Array(List.of(FieldValue.of("other")));
  private static final BasicProperties ACTIVE =
      SpoolFormat.with(
          BasicProperties.EMPTY,
          FieldTable.builder().put("own", "kept").put("CC", KEYS).put("BCC", KEYS).build(),
          1,
          Octets.of("replies"),
          Octets.of("500"),
          Octets.of("ann"));

  static Stream<BasicProperties> properties() {
    return Stream.of(BasicProperties.EMPTY, ACTIVE);
  }

  @ParameterizedTest
  @MethodSource("properties")
  void aMessageComesBackAsItWasDeliveredAndNotAsTheLinkChangedIt(BasicProperties properties) {
    LinkMessage delivered = FakeEndpoint.message("x", "k", properties, "body");
    delivered.setRedelivered(true);
    delivered.setAddress(new Address("changed", Octets.EMPTY));
    delivered.setProperties(BasicProperties.EMPTY.withExpiration("1"));

    LinkMessage stored = SpoolFormat.wrap(delivered, 42, SPOOL);

    assertThat(SpoolFormat.unwrap(stored)).isEqualTo(42);
    assertThat(stored.properties().decode()).isEqualTo(properties);
    assertThat(stored.hasAddressAndBodyOf(delivered.asArrived())).isTrue();
    assertThat(stored.redelivered()).isTrue();
  }

  @Test
  void aStoredMessageIsPersistentAndCannotExpireOrBeCopied() {
    LinkMessage stored = SpoolFormat.wrap(FakeEndpoint.message("x", "k", ACTIVE, "body"), 1, SPOOL);
    BasicProperties properties = stored.properties().decode();

    assertThat(stored.address()).isSameAs(SPOOL);
    assertThat(properties.deliveryMode()).isEqualTo(2);
    assertThat(properties.expiration()).isNull();
    assertThat(properties.replyTo()).isNull();
    assertThat(properties.headers().entries()).containsOnlyKeys("own", "x-warren-held");
  }

  @Test
  void aMessageThatTheBrokerDidNotStoreHasNoMark() {
    LinkMessage stored = SpoolFormat.wrap(FakeEndpoint.message("x", "k", ACTIVE, "body"), 1, SPOOL);
    stored.setProperties(stored.properties().decode().withoutUserId());

    assertThat(SpoolFormat.unwrap(stored)).isEqualTo(SourceQueue.UNMARKED);
    assertThat(stored.address()).isSameAs(SPOOL);
  }
}
