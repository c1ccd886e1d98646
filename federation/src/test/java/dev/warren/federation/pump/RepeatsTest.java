package dev.warren.federation.pump;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RepeatsTest {
  private static final Repeats.Verdict NEW = Repeats.Verdict.NEW;
  private static final Repeats.Verdict REPEAT = Repeats.Verdict.REPEAT;
  private static final Repeats.Verdict UNSURE = Repeats.Verdict.UNSURE;

  private Repeats repeats = new Repeats(10, false);

  private void cutAfter(int acknowledged, long... passedOn) {
    Arrays.stream(passedOn).forEach(each -> repeats.passedOn(each, 0));
    repeats.acknowledged(acknowledged);
    repeats.resume();
  }

  private List<Repeats.Verdict> redelivered(long... fingerprints) {
    return Arrays.stream(fingerprints).mapToObj(each -> repeats.judge(each, 0, true)).toList();
  }

  @Test
  void skipsWhatWasPassedOnWhetherOrNotItsAckWasSent() {
    cutAfter(3, 1, 2, 3, 4);

    assertThat(redelivered(2, 3, 4, 5)).containsExactly(REPEAT, REPEAT, REPEAT, NEW);
  }

  @Test
  void ofIdenticalMessagesItSkipsOnlyAsManyAsMustComeBack() {
    cutAfter(2, 7, 7, 7, 7);

    assertThat(redelivered(7, 7, 7, 7, 7)).containsExactly(REPEAT, REPEAT, UNSURE, UNSURE, NEW);
  }

  @Test
  void aMessageLikeTheLastOneIsKeptIfAllWereAcknowledged() {
    cutAfter(2, 1, 2);

    assertThat(redelivered(2)).containsExactly(UNSURE);
  }

  @Test
  void aFirstDeliveryIsNeverARepeatAndEndsTheSearch() {
    cutAfter(0, 1, 2);

    assertThat(repeats.judge(1, 0, false)).isEqualTo(NEW);
    assertThat(redelivered(2)).containsExactly(NEW);
  }

  @Test
  void aMessageThatMayHaveOvertakenIsKept() {
    repeats = new Repeats(10, true);
    repeats.passedOn(1, 9);
    cutAfter(2, 2, 3);

    assertThat(repeats.judge(1, 9, true)).isEqualTo(UNSURE);
    assertThat(repeats.judge(8, 9, false)).isEqualTo(NEW);
    assertThat(redelivered(2, 3)).containsExactly(REPEAT, REPEAT);
  }

  @Test
  void aSecondCutAmongTheRepeatsSkipsThemAgain() {
    cutAfter(1, 1, 2, 3);
    assertThat(redelivered(1, 2)).containsOnly(REPEAT);
    cutAfter(1, 1, 2);

    assertThat(redelivered(1, 2, 3, 4)).containsExactly(REPEAT, REPEAT, REPEAT, NEW);
  }

  @Test
  void withoutARecordItCountsAWindowOfRedeliveries() {
    repeats = new Repeats(2, false);
    repeats.lostTrack();
    repeats.resume();

    assertThat(redelivered(1, 2, 3)).containsExactly(UNSURE, UNSURE, NEW);
  }

  /**
   * Few contents make many twins. Whichever acks arrived, no message that is new may be skipped.
   */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5, 30})
  void neverSkipsANewMessage(int contents) {
    Random random = new Random(contents);
    for (int round = 0; round < 2_000; round++) {
      repeats = new Repeats(10, false);
      long[] queue = random.longs(20, 0, contents).toArray();
      int passedOn = random.nextInt(11);
      int acksSent = random.nextInt(passedOn + 1);
      int acksArrived = random.nextInt(acksSent + 1);
      cutAfter(acksSent, Arrays.copyOf(queue, passedOn));

      List<Repeats.Verdict> verdicts = redelivered(Arrays.copyOfRange(queue, acksArrived, 20));

      int repeated = passedOn - acksArrived;
      assertThat(verdicts.subList(0, repeated)).doesNotContain(NEW);
      assertThat(verdicts.subList(repeated, verdicts.size())).doesNotContain(REPEAT);
    }
  }

  @Test
  void aMessageOfALowerPriorityProvesNothingOfAHigherOne() {
    repeats = new Repeats(10, true);
    repeats.passedOn(1, 9);
    repeats.passedOn(2, 0);
    repeats.passedOn(3, 9);
    cutAfter(1);

    assertThat(repeats.judge(3, 9, true)).isEqualTo(REPEAT);
    assertThat(repeats.judge(1, 9, true)).isEqualTo(UNSURE);
  }
}
