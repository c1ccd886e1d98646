package dev.warren.launcher.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.amqp10.codec.Performatives;
import dev.warren.amqp10.message.Conversion;
import dev.warren.amqp10.message.LinkedSections;
import dev.warren.amqp10.message.Sections;
import dev.warren.codec.AmqpException;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Open;

/**
 * Does for AMQP 1.0 what {@link ConnectionFuzzer} does, and also reads the input as a message.
 *
 * <p>The first byte says how. After 0 the rest follows the SASL header as it is, and after 1 a
 * login. After 2 it is a message, which is refused or comes back with its bare message unchanged.
 * After any other it is cut into the bodies of one session's frames, at each byte 0xCE.
 */
public final class Amqp10Fuzzer {
  private static final int PREFIX_BYTES = 8;
  private static final int PROTOCOL = 0x414D5150;

  private Amqp10Fuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    if (input.length == 0) {
      return;
    }
    int mode = Byte.toUnsignedInt(input[0]);
    byte[] rest = Arrays.copyOfRange(input, 1, input.length);
    if (mode == 2) {
      convert(Unpooled.wrappedBuffer(rest));
    } else {
      ConnectionFuzzer.converse(request(mode, rest), new Amqp10Replies(), mode > 2);
    }
  }

  private static void convert(ByteBuf sent) {
    Content stored;
    try {
      stored = Conversion.toContent(sent);
    } catch (AmqpException refusal) {
      assertThat(refusal.detail()).isNotEmpty();
      return;
    }
    ByteBuf delivered = Conversion.toAmqp10(new Address("", Octets.of("q")), stored, false);
    assertThat(bare(delivered)).isEqualTo(bare(sent));
    crossLink(stored, sent);
  }

  /**
   * A link's peer may send any sections. These are the right ones, and then with one byte changed.
   */
  private static void crossLink(Content stored, ByteBuf sent) {
    Address address = new Address("", Octets.of("q"));
    ByteBuf sections = Unpooled.copiedBuffer(stored.sections());
    Content arrived = stored.copy().sections(Unpooled.EMPTY_BUFFER, 0, 0);
    LinkedSections.attach(arrived, sections);
    assertThat(bare(Conversion.toAmqp10(address, arrived, false))).isEqualTo(bare(sent));

    int hash = sent.hashCode();
    sections.setByte(Math.floorMod(hash >> 8, sections.readableBytes()), hash);
    try {
      LinkedSections.attach(arrived, sections);
    } catch (AmqpException refusal) {
      assertThat(refusal.detail()).contains("sections are refused");
    }
    Conversion.toAmqp10(address, arrived, false);
  }

  private static ByteBuf bare(ByteBuf message) {
    int start = Sections.of(message).bareStart();
    return message.slice(start, message.writerIndex() - start);
  }

  private static ByteBuf request(int mode, byte[] rest) {
    ByteBuf out = Unpooled.buffer().writeInt(PROTOCOL).writeInt(0x03010000);
    if (mode > 0) {
      Binary login = new Binary("\0u\0p".getBytes(ISO_8859_1));
      frame(
          out,
          1,
          Performatives.encode(
              new SaslInit().setMechanism(Symbol.valueOf("PLAIN")).setInitialResponse(login)));
      out.writeInt(PROTOCOL).writeInt(0x00010000);
      frame(out, 0, Performatives.encode(new Open().setContainerId("c").setHostname("vhost:v")));
    }
    if (mode <= 1) {
      return out.writeBytes(rest);
    }
    frame(
        out,
        0,
        Performatives.encode(
            new Begin().setNextOutgoingId(0).setIncomingWindow(100).setOutgoingWindow(100)));
    for (String body : new String(rest, ISO_8859_1).split("\\xCE", -1)) {
      frame(out, 0, body.getBytes(ISO_8859_1));
    }
    frame(out, 0, Performatives.encode(new Close()));
    return out;
  }

  private static void frame(ByteBuf out, int type, byte[] body) {
    out.writeInt(PREFIX_BYTES + body.length)
        .writeByte(2)
        .writeByte(type)
        .writeShort(0)
        .writeBytes(body);
  }

  public static void fuzzerTearDown() throws IOException {
    ConnectionFuzzer.fuzzerTearDown();
  }

  private static final class Amqp10Replies extends Replies {
    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
      int at = in.readerIndex();
      if (in.readableBytes() < PREFIX_BYTES) {
        return;
      } else if (in.getInt(at) == PROTOCOL) {
        in.skipBytes(PREFIX_BYTES);
      } else if (in.readableBytes() >= in.getInt(at)) {
        ByteBuf frame = in.readSlice(in.getInt(at));
        byte[] body = ByteBufUtil.getBytes(frame.skipBytes(Integer.BYTES * frame.getByte(4)));
        if (body.length > 0 && Performatives.decode(body, frame.getByte(5) == 1) instanceof Close) {
          closed.complete(null);
        }
      }
    }
  }
}
