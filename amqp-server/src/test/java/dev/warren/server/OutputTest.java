package dev.warren.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.Frames;
import dev.warren.codec.Method;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputTest {
  private static final int PER_FRAME = Frames.MIN_FRAME_SIZE - Frames.OVERHEAD;
  private static final Method AFTER = new BasicMethod.QosOk();

  /** The socket becomes unwritable after this many more writes. */
  private int writesLeft = Integer.MAX_VALUE;

  private final EmbeddedChannel socket =
      new EmbeddedChannel(
          new ChannelOutboundHandlerAdapter() {
            @Override
            public void write(ChannelHandlerContext context, Object bytes, ChannelPromise promise)
                throws Exception {
              super.write(context, bytes, promise);
              allowWrites(writesLeft - 1);
            }
          },
          new ChannelInboundHandlerAdapter());
  private final BufferShare share = new BufferShare(1 << 20);
  private final Output output = new Output(socket.pipeline().lastContext(), share);

  private void allowWrites(int count) {
    writesLeft = count;
    socket.unsafe().outboundBuffer().setUserDefinedWritability(1, count > 0);
  }

  private static ByteBuf randomBytes(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return Unpooled.wrappedBuffer(bytes);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, PER_FRAME, PER_FRAME + 1, 32 << 10, (32 << 10) + 1, 20 * PER_FRAME})
  void splitsABodyIntoFullFramesAheadOfWhatFollows(int length) {
    ByteBuf bytes = randomBytes(length + 5);
    List<Frame> expected = new ArrayList<>();
    for (int at = 0; at < length; at += PER_FRAME) {
      expected.add(Frame.of(Frames.BODY, 7, bytes.slice(3 + at, Math.min(PER_FRAME, length - at))));
    }
    expected.add(Frame.of(8, AFTER));

    for (boolean stored : new boolean[] {true, false}) {
      output.body(7, bytes, 3, length, stored);
      output.method(8, AFTER);

      assertThat(output.flush()).isTrue();
      assertThat(Frame.takeFrom(socket)).isEqualTo(expected);
      assertThat(bytes.refCnt()).isEqualTo(1);
    }
  }

  @Test
  void slicesAStoredBodyOnlyAsTheSocketDrainsAndCountsNoMemoryForIt() {
    ByteBuf body = randomBytes(300 * PER_FRAME);
    output.body(1, body, 0, body.readableBytes(), true);

    allowWrites(2);
    assertThat(output.flush()).isFalse();
    assertThat(Frame.takeFrom(socket)).hasSize(2);
    assertThat(share.isExceeded()).isFalse();
    assertThat(output.isBehind()).isFalse();

    allowWrites(Integer.MAX_VALUE);
    assertThat(output.flush()).isTrue();
    assertThat(Frame.takeFrom(socket))
        .hasSize(298)
        .startsWith(Frame.of(Frames.BODY, 1, body.slice(2 * PER_FRAME, PER_FRAME)));
  }

  @Test
  void isFullSoonerOnceAllConnectionsExceedTheirShareAndDiscardsCleanly() {
    allowWrites(0);
    ByteBuf returned = randomBytes(100 << 10);
    output.returnBody(1, returned);
    assertThat(output.flush()).isFalse();
    assertThat(output.isFull()).isFalse();

    share.new Part().set(1 << 20);
    output.flush();
    assertThat(output.isFull()).isTrue();

    output.discard();
    assertThat(output.isFull()).isFalse();
    assertThat(share.isExceeded()).isFalse();
    assertThat(returned.refCnt()).isZero();
  }
}
