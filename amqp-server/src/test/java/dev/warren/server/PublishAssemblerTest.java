package dev.warren.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.ChannelMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Frames;
import dev.warren.codec.Method;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.junit.jupiter.api.Test;

class PublishAssemblerTest extends ServerFixture {
  private static final Frame METHOD = Frame.of(1, PUBLISH);

  @Test
  void assemblesBodiesOfAnyNumberOfFrames() throws Exception {
    TestClient client = connected();
    client.send(METHOD, Frame.header(1, 0));
    client.send(message(1, "one"));
    client.send(
        METHOD, Frame.header(1, 5), Frame.body(1, "th"), Frame.body(1, ""), Frame.body(1, "ree"));
    // Above 512 KiB, the broker keeps the assembled body instead of copying it.
    StringBuilder large = new StringBuilder();
    client.send(METHOD, Frame.header(1, 150 * 4000));
    for (int i = 0; i < 150; i++) {
      String part = "%04d".formatted(i).repeat(1000);
      large.append(part);
      client.send(Frame.body(1, part));
    }

    assertThat(client.getAll(1, "q")).containsExactly("", "one", "three", large.toString());
  }

  @Test
  void assemblesMessagesThatArriveByteByByte() throws Exception {
    TestClient client = connected();
    ByteBuf bytes =
        Frame.encode(
            List.of(
                METHOD,
                Frame.header(1, 3),
                Frame.body(1, "one"),
                METHOD,
                Frame.header(1, 3),
                Frame.body(1, "t"),
                Frame.body(1, "wo")));
    while (bytes.isReadable()) {
      client.send(Unpooled.buffer(1).writeByte(bytes.readByte()));
    }

    assertThat(client.getAll(1, "q")).containsExactly("one", "two");
  }

  @Test
  void keepsInterleavedChannelsAndChangingAddressesApart() throws Exception {
    declare("/", "r", FieldTable.EMPTY);
    Method toOther = new BasicMethod.Publish("", Octets.of("r"), false, false);
    TestClient client = connected();
    client.openChannel(2);
    client.send(
        METHOD,
        Frame.of(2, toOther),
        Frame.header(2, 2),
        Frame.header(1, 2),
        Frame.body(2, "bb"),
        Frame.HEARTBEAT,
        Frame.body(1, "aa"));
    client.send(Frame.of(1, toOther), Frame.header(1, 2), Frame.body(1, "cc"));

    assertThat(client.getAll(1, "q")).containsExactly("aa");
    assertThat(client.getAll(1, "r")).containsExactly("bb", "cc");
  }

  @Test
  void framesOutOfOrderOrOfTheWrongSizeCloseTheConnectionAndPublishNothing() throws Exception {
    Frame header = Frame.header(1, 4);
    Frame half = Frame.body(1, "ab");
    Frame ofAnotherClass = Frame.of(Frames.HEADER, 1, header.bytes().setShort(0, 50));
    assertRefused(ReplyCode.UNEXPECTED_FRAME, "expected method frame", header);
    assertRefused(ReplyCode.UNEXPECTED_FRAME, "got non content header frame", METHOD, half);
    assertRefused(ReplyCode.UNEXPECTED_FRAME, "got one for class 50", METHOD, ofAnotherClass);
    assertRefused(
        ReplyCode.UNEXPECTED_FRAME, "expected content body", METHOD, header, half, METHOD);
    assertRefused(
        ReplyCode.FRAME_ERROR,
        "longer than its header says",
        METHOD,
        header,
        half,
        Frame.body(1, "cde"));
    assertRefused(
        ReplyCode.FRAME_ERROR,
        "unknown_frame",
        METHOD,
        new Frame(Frames.HEADER, 1, Octets.of("short")));
    assertRefused(
        ReplyCode.NOT_IMPLEMENTED,
        "immediate=true",
        Frame.of(1, new BasicMethod.Publish("", Octets.of("q"), false, true)));

    assertThat(connected().getAll(1, "q")).isEmpty();
  }

  private void assertRefused(ReplyCode code, String text, Frame... frames) throws Exception {
    TestClient client = connected();
    client.send(frames);
    client.expectConnectionError(code, text);
    client.hangUp();
  }

  @Test
  void aMessageAboveTheLimitClosesOnlyItsChannel() throws Exception {
    TestClient client = connected();
    client.send(METHOD, Frame.header(1, (1 << 20) + 1), Frame.body(1, "ignored"));

    ChannelMethod.Close close = client.expect(1, ChannelMethod.Close.class);
    assertThat(close.replyCode()).isEqualTo(ReplyCode.PRECONDITION_FAILED.code());
    assertThat(close.replyText()).contains("message size 1048577");
    client.openChannel(2);
    assertThat(client.getAll(2, "q")).isEmpty();
  }
}
