package dev.warren.federation.pump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.BasicProperties;
import dev.warren.federation.endpoint.FakeEndpoint;
import dev.warren.federation.endpoint.LinkMessage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HeldMessagesTest {
  private final HeldMessages held = new HeldMessages();

  private HeldMessage add(LinkMessage message) {
    HeldMessage added =
        new HeldMessage(message, HeldMessage.NO_SENDER, 0, SourceQueue.UNMARKED, false, 0);
    held.add(added);
    return added;
  }

  private static LinkMessage message(long tag, int size) {
    return FakeEndpoint.message(tag, BasicProperties.EMPTY, "x".repeat(size));
  }

  @AfterEach
  void release() {
    held.clear();
  }

  @Test
  void messagesLeaveOldestFirst() {
    HeldMessage first = add(message(5, 1));
    HeldMessage second = add(message(6, 1));
    second.done = true;
    assertThat(held.isFirstDone()).isFalse();
    assertThat(held.pending()).containsExactly(first);
    assertThat(held.holdsUpTo(5)).isTrue();

    assertThat(held.removeFirst()).isSameAs(first);
    assertThat(held.isFirstDone()).isTrue();
    assertThat(held.holdsUpTo(5)).isFalse();
  }

  @Test
  void aBufferIsRetainedForAsLongAsItsMessageIsHeld() {
    LinkMessage message = message(1, 1);
    add(message);
    assertThat(FakeEndpoint.references(message)).isEqualTo(2);

    held.clear();
    assertThat(FakeEndpoint.references(message)).isEqualTo(1);
  }

  @Test
  void aWindowOfMessagesTakesAboutHalfOfTheRoom() {
    LinkMessage large = message(1, 256 << 10);
    int window = HeldMessages.windowFor(large.bytes());
    while (held.hasRoom()) {
      add(large);
    }
    assertThat(held.size()).isBetween(2 * window, 2 * window + 2);

    held.removeFirst();
    assertThat(held.hasRoom()).isTrue();
  }

  @Test
  void aMessageLargerThanAllTheRoomStillGetsAWindow() {
    assertThat(HeldMessages.windowFor(1L << 40)).isEqualTo(1);
  }
}
