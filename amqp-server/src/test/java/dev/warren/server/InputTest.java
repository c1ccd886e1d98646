package dev.warren.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.codec.AmqpException;
import dev.warren.codec.Frames;
import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class InputTest {
  private static final int FRAME_MAX = 64;

  private final BufferShare share = new BufferShare(0);
  private final Input input = new Input(UnpooledByteBufAllocator.DEFAULT, share, FRAME_MAX);

  @Property(seed = "1", tries = 50)
  void findsTheSameFramesWhereverTheBytesAreSplit(@ForAll long seed) {
    Random random = new Random(seed);
    List<Frame> frames = new ArrayList<>();
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      byte[] payload =
          new byte[List.of(0, FRAME_MAX, random.nextInt(FRAME_MAX)).get(random.nextInt(3))];
      random.nextBytes(payload);
      frames.add(new Frame(random.nextInt(256), random.nextInt(1 << 16), Octets.copyOf(payload)));
    }
    ByteBuf bytes = Frame.encode(frames);
    int length = bytes.readableBytes();
    List<Frame> byteByByte = new ArrayList<>();
    for (int at = 0; at < length; at++) {
      byteByByte.addAll(feed(bytes.copy(at, 1)));
    }
    assertThat(byteByByte).isEqualTo(frames);

    for (int at = 1; at < length; at++) {
      List<Frame> found = feed(bytes.copy(0, at));
      found.addAll(feed(bytes.copy(at, length - at)));
      assertThat(found).as("split at %d", at).isEqualTo(frames);
      assertThat(input.waitingBytes()).isZero();
    }
  }

  @Property(seed = "1", tries = 200)
  void findsTheSameFramesInReadsOfAnySize(@ForAll long seed) {
    Random random = new Random(seed);
    List<Frame> frames = new ArrayList<>();
    for (int number = 0; number < 50; number++) {
      frames.add(Frame.body(number, "ab".repeat(random.nextInt(FRAME_MAX / 2))));
    }
    ByteBuf socket = Frame.encode(frames);
    List<ByteBuf> reads = new ArrayList<>();
    List<Frame> found = new ArrayList<>();
    while (socket.isReadable()) {
      int asked = 1 + random.nextInt(4 * FRAME_MAX);
      ByteBuf read = input.bufferForRead(asked);
      assertThat(read.writableBytes()).isEqualTo(asked);
      reads.add(read);
      int given = Math.min(1 + random.nextInt(asked), socket.readableBytes());
      found.addAll(feed(read.writeBytes(socket, given)));
    }
    assertThat(found).isEqualTo(frames);
    assertThat(reads).allMatch(read -> read.refCnt() == 0);
  }

  @Test
  void finishesAFrameInTheNextReadAndKeepsOnlyWhatIsLeftOfThat() {
    ByteBuf socket = Frame.encode(Collections.nCopies(100, Frame.body(1, "ab")));
    feed(input.bufferForRead(15).writeBytes(socket, 15));

    ByteBuf read = input.bufferForRead(900).writeBytes(socket, 900);
    input.add(read);
    assertThat(input.bytes).isSameAs(read);

    assertThat(takeFrames()).hasSize(90);
    assertThat(input.bytes.capacity()).isEqualTo(5);
  }

  @Test
  void refusesAnOversizedFrameBeforeItsPayloadArrives() {
    ByteBuf prefix = Unpooled.buffer().writeByte(Frames.BODY).writeShort(1).writeInt(FRAME_MAX + 1);
    assertThatThrownBy(() -> feed(prefix))
        .isInstanceOf(AmqpException.class)
        .hasMessageContaining("{frame_too_large,65,56}");
  }

  @Test
  void readsTheSizeAsUnsigned() {
    ByteBuf prefix =
        Unpooled.buffer().writeByte(Frames.BODY).writeShort(1).writeInt(-1).writeByte(0);
    assertThatThrownBy(() -> feed(prefix)).hasMessageContaining("{frame_too_large,4294967295,56}");
  }

  @Test
  void refusesAFrameWithoutItsEndMarker() {
    ByteBuf bytes = Frame.encode(List.of(Frame.body(1, "ab")));
    assertThatThrownBy(() -> feed(bytes.setByte(bytes.writerIndex() - 1, 7)))
        .hasMessage("FRAME_ERROR - type 3, all octets = <<\"ab\">>: {invalid_frame_end_marker,7}");
  }

  @Test
  void countsMemoryOnlyWhileAFrameIsIncomplete() {
    ByteBuf bytes = Frame.encode(List.of(Frame.body(1, "ab")));
    assertThat(feed(bytes.copy(0, 9))).isEmpty();
    assertThat(share.isExceeded()).isTrue();

    assertThat(feed(bytes.copy(9, 1))).hasSize(1);
    assertThat(share.isExceeded()).isFalse();
  }

  private List<Frame> feed(ByteBuf bytes) {
    input.add(bytes);
    return takeFrames();
  }

  private List<Frame> takeFrames() {
    List<Frame> found = new ArrayList<>();
    while (input.peek()) {
      found.add(Frame.of(input.type, input.channel, input.payload()));
      input.consume();
    }
    input.trim();
    return found;
  }
}
