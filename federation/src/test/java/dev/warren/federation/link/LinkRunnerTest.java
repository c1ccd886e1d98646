package dev.warren.federation.link;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.federation.link.LinkStatus.State;
import dev.warren.federation.pump.Progress;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LinkRunnerTest extends WithLinkRunner {
  private State state() {
    return runner.status().state();
  }

  private Attempt connect(Started started) {
    onLoop(() -> started.connected().complete(null));
    return started.attempt();
  }

  @Test
  void aLinkIsStartingUntilItsAttemptHasConnected() throws InterruptedException {
    Started first = startLink();
    assertThat(state()).isEqualTo(State.STARTING);

    connect(first);
    assertThat(state()).isEqualTo(State.RUNNING);
    assertThat(runner.status().error()).isNull();
  }

  @Test
  void aFailedAttemptIsFollowedByAnotherAndItsErrorStaysShown() throws InterruptedException {
    Attempt first = connect(startLink());
    first.fail(new IOException("the connection was cut"));

    Started second = attempts.take();
    assertThat(first.isOver()).isTrue();
    assertThat(second.attempt().identity()).isEqualTo(first.identity());
    assertThat(state()).isEqualTo(State.RETRYING);

    connect(second);
    assertThat(state()).isEqualTo(State.RUNNING);
    assertThat(runner.status().error()).isEqualTo("the connection was cut");
  }

  @Test
  void aLinkIsBlockedForAsLongAsItsProgressSaysSo() throws InterruptedException {
    Progress progress = connect(startLink()).progress();

    progress.setBlockedReason("a queue is full");
    assertThat(state()).isEqualTo(State.BLOCKED);
    assertThat(runner.status().error()).isEqualTo("a queue is full");

    progress.setBlockedReason(null);
    assertThat(state()).isEqualTo(State.RUNNING);
  }

  @Test
  void aPauseEndsTheAttemptAndItsLateOutcomeChangesNothing() throws InterruptedException {
    Started first = startLink();
    runner.pause();
    runner.halted().join();
    assertThat(first.attempt().isOver()).isTrue();

    connect(first);
    onLoop(() -> first.attempt().fail(new IOException("late")));
    assertThat(state()).isEqualTo(State.PAUSED);
    assertThat(runner.status().error()).isNull();

    connect(startLink());
    assertThat(state()).isEqualTo(State.RUNNING);
  }

  @Test
  void aFinishedLinkIsNotAFailure() throws InterruptedException {
    onLoop(connect(startLink())::finish);

    assertThat(state()).isEqualTo(State.FINISHED);
    assertThat(runner.status().error()).isNull();
  }
}
