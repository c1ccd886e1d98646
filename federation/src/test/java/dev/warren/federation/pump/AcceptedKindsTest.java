package dev.warren.federation.pump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.codec.BasicProperties;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.endpoint.FakeEndpoint;
import dev.warren.federation.endpoint.LinkMessage;
import org.junit.jupiter.api.Test;

class AcceptedKindsTest {
  private final AcceptedKinds kinds = new AcceptedKinds();

  private static LinkMessage to(String exchange, String key) {
    return FakeEndpoint.message(exchange, key, BasicProperties.EMPTY, "body");
  }

  private static LinkMessage with(String property, String value) {
    return FakeEndpoint.message(
        "x",
        "k",
        ShovelJson.properties(Fields.of(TableJson.NODES.objectNode().put(property, value))),
        "body");
  }

  private void addManyKeys() {
    for (int i = 0; i < 256; i++) {
      kinds.add(to("x", "key " + i));
    }
  }

  @Test
  void onlyWhatCouldNotBeRefusedForANewReasonIsCovered() {
    assertThat(kinds.covers(with("user_id", "ann"))).isFalse();
    kinds.add(with("user_id", "ann"));

    assertThat(kinds.covers(with("user_id", "ann"))).isTrue();
    assertThat(kinds.covers(to("x", "k"))).isTrue();
    assertThat(kinds.covers(with("user_id", "bob"))).isFalse();
    assertThat(kinds.covers(with("type", "larger properties"))).isFalse();
    assertThat(kinds.covers(FakeEndpoint.message("x", "k", BasicProperties.EMPTY, "larger body")))
        .isFalse();
    assertThat(kinds.covers(to("y", "k"))).isFalse();
    assertThat(kinds.covers(to("x", "other"))).isFalse();
  }

  @Test
  void theDefaultExchangeRefusesNoKey() {
    kinds.add(to("", "one"));

    assertThat(kinds.covers(to("", "other"))).isTrue();
  }

  @Test
  void keysAreNoLongerCheckedOnceManyWereAccepted() {
    addManyKeys();

    assertThat(kinds.covers(to("x", "new"))).isTrue();
  }

  @Test
  void everyKeyIsCheckedOnceOneWasRefused() {
    kinds.forget(true);
    addManyKeys();

    assertThat(kinds.covers(to("x", "key 0"))).isTrue();
    assertThat(kinds.covers(to("x", "new"))).isFalse();
  }

  @Test
  void aClosedChannelLeavesNothingCovered() {
    kinds.add(to("x", "k"));
    kinds.forget(false);

    assertThat(kinds.covers(to("x", "k"))).isFalse();
  }
}
