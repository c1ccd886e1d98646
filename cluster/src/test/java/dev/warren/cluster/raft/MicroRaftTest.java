package dev.warren.cluster.raft;

import static dev.warren.cluster.raft.RaftDriver.MODELS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.cluster.net.Platform;
import dev.warren.storage.Disk;
import dev.warren.storage.JournalOptions;
import io.microraft.MembershipChangeMode;
import io.microraft.model.message.AppendEntriesRequest;
import io.microraft.model.message.RaftMessage;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The details of MicroRaft that this package relies on, shown by a leader whose peers we play. */
class MicroRaftTest {
  private static final String GROUP = "group";
  private static final long FIRST_OF_TERM = AppliedPosition.INITIAL.index() + 1;

  @TempDir Path directory;
  private RaftLog log;
  private RaftDriver raft;

  @AfterEach
  void close() throws IOException {
    log.journal.close();
  }

  @Test
  void countsTheLeadersCopyOnlyOnceItsFlushHasRun() throws IOException {
    lead("a", "b", "c");
    answer("b", FIRST_OF_TERM);
    raft.run(false);
    assertThat(raft.committed()).isLessThan(FIRST_OF_TERM);

    sync();
    assertThat(raft.committed()).isEqualTo(FIRST_OF_TERM);
  }

  @Test
  void commitsWithHalfOfAnEvenNumberOfVoters() throws IOException {
    lead("a", "b", "c", "d");
    sync();
    answer("b", FIRST_OF_TERM);
    assertThat(raft.committed()).isEqualTo(FIRST_OF_TERM);
  }

  @Test
  void announcesACommitInARequestWithoutANumber() throws IOException {
    lead("a", "b", "c");
    sync();
    assertThat(lastRequestTo("b").getFlowControlSequenceNumber()).isPositive();

    answer("b", FIRST_OF_TERM);
    assertThat(lastRequestTo("b").getCommitIndex()).isEqualTo(FIRST_OF_TERM);
    assertThat(lastRequestTo("b").getFlowControlSequenceNumber()).isZero();
  }

  @Test
  void goesOnFromWhereAFollowerSaysItIsButNeverGoesBack() throws IOException {
    lead("a", "b", "c");
    sync();
    answer("b", FIRST_OF_TERM);
    answer("b", AppliedPosition.INITIAL.index());
    raft.changeMembers("d", MembershipChangeMode.ADD_LEARNER);
    assertThat(lastRequestTo("b").getPreviousLogIndex()).isEqualTo(FIRST_OF_TERM);
  }

  @Test
  void usesNewMembersAtOnceAndShowsTheirCommit() throws IOException {
    GroupMembers first = lead("a", "b", "c");
    sync();
    answer("b", FIRST_OF_TERM);
    raft.changeMembers("d", MembershipChangeMode.ADD_LEARNER);
    assertThat(raft.members(first).all()).contains("d");
    assertThat(raft.members(first).voters()).doesNotContain("d");
    assertThat(raft.committed()).isEqualTo(FIRST_OF_TERM);

    sync();
    answer("b", FIRST_OF_TERM + 1);
    assertThat(raft.committed()).isEqualTo(FIRST_OF_TERM + 1);
  }

  /** Has the first voter elected, and its first entry sent to the second but not yet synced. */
  private GroupMembers lead(String... voters) throws IOException {
    var definition = new GroupFiles.Definition(GROUP, List.of(voters));
    GroupFiles files = new GroupFiles(directory, definition, Disk.UNWATCHED);
    files.create();
    log =
        files.openLog(
            new JournalOptions(1 << 20, Disk.UNWATCHED, sync -> {}, none -> {}, () -> {}, e -> {}));
    GroupMembers members = log.checkpointed.members();
    raft = new RaftDriver(GROUP, "a", log, AppliedPosition.INITIAL, members, files, stoppedClock());
    List<RaftPeer> others =
        List.of(voters).subList(1, voters.length).stream().map(RaftPeer::new).toList();
    for (RaftPeer peer : others) {
      var granted = MODELS.createPreVoteResponseBuilder().setGranted(true).setTerm(1);
      hear(granted.setGroupId(GROUP).setSender(peer).build());
    }
    for (RaftPeer peer : others) {
      var granted = MODELS.createVoteResponseBuilder().setGranted(true).setTerm(1);
      hear(granted.setGroupId(GROUP).setSender(peer).build());
    }
    assertThat(raft.leader()).isEqualTo("a");
    answer("b", AppliedPosition.INITIAL.index());
    return members;
  }

  private static Platform stoppedClock() {
    return (Platform)
        Proxy.newProxyInstance(
            Platform.class.getClassLoader(),
            new Class<?>[] {Platform.class},
            (proxy, method, arguments) -> method.getName().equals("random") ? new Random(1) : 0L);
  }

  private void sync() throws IOException {
    log.journal.syncNow();
    raft.run(false);
  }

  private void answer(String peer, long matches) {
    hear(
        MODELS
            .createAppendEntriesSuccessResponseBuilder()
            .setGroupId(GROUP)
            .setSender(new RaftPeer(peer))
            .setTerm(1)
            .setLastLogIndex(matches)
            .setFlowControlSequenceNumber(lastRequestTo(peer).getFlowControlSequenceNumber())
            .build());
  }

  private void hear(RaftMessage message) {
    raft.handle(message, List.of());
  }

  private AppendEntriesRequest lastRequestTo(String peer) {
    return (AppendEntriesRequest)
        raft.outgoing.stream()
            .filter(sent -> sent.peer().equals(peer))
            .reduce((earlier, later) -> later)
            .orElseThrow()
            .message();
  }
}
