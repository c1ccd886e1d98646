package dev.warren.queues.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.queues.Sample;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResidentBodiesTest {
  private static final int BODY_BYTES = 60_000;
  private static final int LARGE_BYTES = 1 << 20;

  private final ResidentBodies resident = new ResidentBodies();

  private static Message message(int number) {
    Message onHeap = Sample.persistent(number, BODY_BYTES).message(0);
    return new Message(
        Unpooled.directBuffer(onHeap.blockSize()).writeBytes(onHeap.bytes()), 0, null);
  }

  private static Message large(ByteBuf body) {
    ByteBuf block = Sample.persistent(1, LARGE_BYTES).message(0).bytes();
    return new Message(Unpooled.directBuffer().writeBytes(block), 0, body);
  }

  @Test
  void aSliceIsNotTakenSinceItKeepsItsWholeFrame() {
    Message whole = message(1);
    ByteBuf frame = Unpooled.directBuffer(1 << 20).writeBytes(whole.bytes(), 0, whole.blockSize());
    assertThat(resident.takes(whole, true)).isTrue();
    assertThat(resident.takes(new Message(frame.slice(), 0, null), true)).isFalse();
  }

  @Test
  void aLargeBodyIsNotTakenIfItKeepsMuchMoreThanItself() {
    ByteBuf segment = Unpooled.directBuffer(8 * LARGE_BYTES);
    ByteBuf chunks =
        Unpooled.wrappedBuffer(
            segment.slice(0, LARGE_BYTES / 2), segment.slice(LARGE_BYTES, LARGE_BYTES / 2));
    assertThat(resident.takes(large(Unpooled.buffer(LARGE_BYTES)), true)).isTrue();
    assertThat(resident.takes(large(chunks.slice()), true)).isFalse();
  }

  @Test
  void twoShardsThatKeepOneLargeBodyBothReleaseIt() {
    Message message = large(Unpooled.wrappedBuffer(new byte[LARGE_BYTES]));
    List<ResidentBodies> shards = List.of(resident, new ResidentBodies());
    for (ResidentBodies shard : shards) {
      shard.add(7, message);
      shard.retain(7);
    }
    Message delivered = resident.get(7);
    message.release();
    for (ResidentBodies shard : shards) {
      shard.release(7);
      shard.releaseRemoved();
    }
    assertThat(message.body().refCnt()).isOne();

    delivered.releaseLargeBody();
    resident.releaseRemoved();
    assertThat(message.body().refCnt()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {BODY_BYTES, LARGE_BYTES})
  void aTransientMessageIsCopiedOutOfItsFrame(int size) {
    Message sent = Sample.persistent(5, size).message(0);
    ByteBuf frame =
        Unpooled.directBuffer(8 * LARGE_BYTES).writeBytes(sent.bytes(), 0, sent.blockSize());
    ByteBuf body =
        frame.slice(frame.writerIndex(), size).setBytes(0, sent.body(), sent.bodyOffset(), size);
    Message arrived = new Message(frame, 0, sent.largeBody() == null ? null : body);
    assertThat(resident.takes(arrived, false)).isTrue();

    resident.add(7, arrived);

    assertThat(frame.release()).isTrue();
    assertThat(Sample.numberOf(resident.get(7))).isEqualTo(5);
  }

  @Test
  void aLetterIsNotTakenSinceNobodyReleasesIt() {
    assertThat(resident.takes(Sample.persistent(1, BODY_BYTES).message(0), true)).isFalse();
  }

  @Test
  void bodiesThatAreWrittenLeaveRoomForTheOthers() {
    int taken = 0;
    for (; resident.takes(message(taken), true); taken++) {
      resident.add(taken, message(taken));
    }
    assertThat(taken).isBetween(1, (12 << 20) / BODY_BYTES);
    assertThat(resident.takes(message(taken), false)).isTrue();
  }

  @Test
  void aBufferIsReleasedOnceNoQueueAndNoSocketHasIt() {
    Message message = message(1);
    resident.add(7, message);
    resident.retain(7);
    resident.retain(7);
    resident.release(7);
    assertThat(resident.get(7)).isSameAs(message);

    resident.release(7);
    resident.releaseRemoved();
    assertThat(resident.get(7)).isNull();
    assertThat(message.bytes().refCnt()).isEqualTo(2);

    message.release();
    resident.releaseRemoved();
    assertThat(message.bytes().refCnt()).isZero();
  }
}
