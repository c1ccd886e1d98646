package dev.warren.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MethodTest {
  @ParameterizedTest
  @CsvSource({
    "003c, FRAME_ERROR, too short",
    "003c 0063, COMMAND_INVALID, unknown method 99 of class 60",
    "005a 000a 78, FRAME_ERROR, cannot decode tx.select: bytes follow",
    "0032 000a 0000 05 61, FRAME_ERROR, cannot decode queue.declare: the frame ends",
    "0032 000a 0000 01 ff 00 00000000, FRAME_ERROR, Malformed UTF-8 in shortstr",
    "0032 000a 0000 00 00 00000003 01615a, FRAME_ERROR, malformed field table",
    "000a 0015 ffffffff, FRAME_ERROR, the frame ends",
    "000a 0015 7fffffff, FRAME_ERROR, the frame ends"
  })
  void refusesMalformedPayloads(String payload, ReplyCode code, String detail) {
    Wire.assertRefused(() -> Method.read(Wire.hex(payload)), code, detail);
  }

  /** RabbitMQ 3 writes a queue's name in Latin-1 there. */
  @Test
  void readsACloseWhoseTextIsNotUtf8() {
    assertThat(Method.read(Wire.hex("0014 0028 0194 02 71fc 0000 0000")))
        .isEqualTo(new ChannelMethod.Close(404, "q\ufffd", 0, 0));
  }

  @Test
  void blamesTheMethodThatCannotBeDecoded() {
    assertThatThrownBy(() -> Method.read(Wire.hex("005a 000a 78")))
        .isInstanceOfSatisfying(
            AmqpException.class, e -> assertThat(e.method()).isEqualTo(MethodType.TX_SELECT));
  }

  @Test
  void aPublishMayHaveABinaryRoutingKey() {
    assertThat(Method.read(Wire.hex("003c 0028 0000 00 01ff 01")))
        .isEqualTo(new BasicMethod.Publish("", Octets.copyOf(new byte[] {-1}), true, false));
  }

  @Test
  void aMethodThatCannotBeEncodedLeavesNoPartialFrame() {
    ByteBuf out = Unpooled.buffer().writeByte(1);
    assertThatThrownBy(() -> Frames.writeMethod(out, 1, new BasicMethod.ConsumeOk("é".repeat(128))))
        .hasMessageContaining("at most 255 bytes, not 256");
    assertThat(out.readableBytes()).isEqualTo(1);
  }

  @Test
  void secretsAreNotPrinted() {
    Octets secret = Octets.of("hunter2");
    assertThat(
            List.of(
                    new ConnectionMethod.StartOk(FieldTable.EMPTY, "PLAIN", secret, "en"),
                    new ConnectionMethod.SecureOk(secret),
                    new ConnectionMethod.UpdateSecret(secret, "expired"))
                .toString())
        .doesNotContain("hunter2");
  }
}
