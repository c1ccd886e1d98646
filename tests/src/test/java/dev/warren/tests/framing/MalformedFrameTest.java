package dev.warren.tests.framing;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.RawFrame;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.util.HexFormat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MalformedFrameTest extends BrokerTest {
  /** Up to its arguments, a {@code queue.declare} of a server-named exclusive queue. */
  private static final String DECLARE = "0032 000a 0000 00 04";

  @AfterEach
  void othersAreUndisturbed() throws IOException {
    assertUndisturbed();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      9 | 1 | 616263              | 501 | FRAME_ERROR - type 9, all octets = <<"abc">>: unknown_frame
      1 | 1 | 0014                | 501 | FRAME_ERROR - type 1, all octets = <<0,20>>: unknown_frame
      1 | 1 | 0032 000a 0000 0561 | 501 | FRAME_ERROR - cannot decode <<0,0,5,97>>
      1 | 1 | 005a 000a 00        | 501 | FRAME_ERROR - cannot decode <<0>>
      8 | 1 | ''                  | 505 | UNEXPECTED_FRAME - type 8, all octets = <<>>
      3 | 0 | 616263              | 505 | UNEXPECTED_FRAME - type 3, all octets = <<"abc">>
      """)
  void closesTheConnection(int type, int number, String payload, int code, String text)
      throws Exception {
    assertThat(answerTo(RawFrame.ofHex(type, number, payload).encode()))
        .isEqualTo(Refusal.ofConnection(code, text));
  }

  @Test
  void wrongFrameEnd() throws Exception {
    byte[] frame = RawFrame.method(2, new AMQP.Channel.Open.Builder().build()).encode();
    frame[frame.length - 1] = 0;

    assertThat(answerTo(frame))
        .isEqualTo(
            Refusal.ofConnection(
                501,
                "FRAME_ERROR - type 1, all octets = <<0,20,0,10,0>>: {invalid_frame_end_marker,0}"));
  }

  @ParameterizedTest
  @ValueSource(longs = {RawClient.FRAME_MAX + 1, Integer.MAX_VALUE, 0xffff_ffffL})
  void anOversizedFrameIsRefusedBeforeItsPayload(long size) throws Exception {
    byte[] start = HexFormat.of().parseHex("030001%08x".formatted(size));

    assertThat(answerTo(start))
        .isEqualTo(
            Refusal.ofConnection(
                501,
                "FRAME_ERROR - type 3, all octets = <<>>: {frame_too_large," + size + ",131064}"));
  }

  @Test
  void aTableLongerThanItsFrame() throws Exception {
    assertThat(answerToMethod(DECLARE + "7fffffff"))
        .isEqualTo(
            Refusal.ofConnection(501, "FRAME_ERROR - cannot decode <<0,0,0,4,127,255,255,255>>"));
  }

  /** RabbitMQ drops the socket without a word. */
  @WarrenOnly
  @ParameterizedTest
  @ValueSource(strings = {"0063 000a", "003c 0063"})
  void anUnknownClassOrMethod(String ids) throws Exception {
    assertThat(answerToMethod(ids).code()).isIn(501, 503, 540);
  }

  /** RabbitMQ drops the socket without a word. */
  @Test
  @WarrenOnly
  void anUnknownFieldType() throws Exception {
    assertThat(answerToMethod(DECLARE + "00000003 0161 3f").code()).isIn(501, 502);
  }

  /** RabbitMQ has no limit. */
  @Test
  @WarrenOnly
  void arraysNestedTenThousandDeep() throws Exception {
    int depth = 10_000;
    var payload = new StringBuilder(DECLARE + "%08x 0161".formatted(2 + 5 * depth));
    for (int inside = depth - 1; inside >= 0; inside--) {
      payload.append("41%08x".formatted(5 * inside));
    }

    assertThat(answerToMethod(payload.toString()).code()).isIn(501, 502);
  }

  private Refusal answerToMethod(String payload) throws IOException {
    return answerTo(RawFrame.ofHex(AMQP.FRAME_METHOD, 1, payload).encode());
  }

  private Refusal answerTo(byte[] input) throws IOException {
    try (var raw = RawClient.open(broker)) {
      raw.write(input);
      return raw.readRefusal();
    }
  }
}
