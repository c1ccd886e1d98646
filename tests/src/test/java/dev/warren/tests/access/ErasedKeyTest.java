package dev.warren.tests.access;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.erasure.Erasing;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.streams.Streams;
import org.junit.jupiter.api.Test;

@WarrenOnly
class ErasedKeyTest {
  private static final String STREAM = "/api/queues/%2F/people";

  @Test
  void exactlyTheNamedKeyIsErasedAndNoLogHoldsIt(WarrenProcess warren) throws Exception {
    Api api = warren.withSettings("log.console.level = debug").start().api();
    try (Connection connection = warren.connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("people", true, false, false, Streams.KEYED);
      channel.queueDeclare("copy", true, false, false, null);
      Streams.put(channel, "people", "a=kept", "a;lovelace=1", "b;lovelace=2");
    }
    api.post(STREAM + "/replay", "{\"to\": \"copy\", \"key\": \"c;lovelace\"}").expect(202);
    api.as("guest", "wrong").delete(STREAM + "/keys/b;lovelace").expect(401);
    api.delete("/api/queues/%2F/copy/keys/b;lovelace").expect(400);

    assertThat(api.delete(STREAM + "/keys?key=a;lovelace").json().get("records").asInt()).isOne();
    assertThat(api.delete(STREAM + "/keys/b;lovelace").json().get("records").asInt()).isOne();

    api.get(STREAM + "/keys/a").expect(200);
    api.get(STREAM + "/keys?key=a;lovelace").expect(404);
    String hash = Erasing.dryRun(warren, "b;lovelace").path("key_hash").asText();
    assertThat(api.get("/api/audit").text())
        .contains("people key_hash " + hash, "stream.replay")
        .doesNotContain("lovelace");
    assertThat(warren.terminate()).isZero();
    assertThat(warren.output()).contains("stream.erase").doesNotContain("lovelace", hash);
  }
}
