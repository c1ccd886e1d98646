package dev.warren.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.junit.jupiter.api.Test;

/** The log stands in for Ratis's with a disk that is held still, which no real one can be. */
class AppendsTest {
  private static final AppendEntriesReplyProto SUCCESS =
      AppendEntriesReplyProto.newBuilder().setResult(AppendResult.SUCCESS).build();
  private static final LogEntryProto ENTRY =
      LogEntryProto.newBuilder().setTerm(2).setIndex(5).build();

  private final Appends appends = new Appends(Runnable::run);
  private final Set<Object> cached = new HashSet<>();
  private final CompletableFuture<AppendEntriesReplyProto> write = new CompletableFuture<>();
  private long flushIndex;

  private final RaftLog log =
      (RaftLog)
          Proxy.newProxyInstance(
              RaftLog.class.getClassLoader(),
              new Class<?>[] {RaftLog.class},
              (self, method, arguments) ->
                  method.getName().equals("contains")
                      ? (Object) cached.contains(arguments[0])
                      : (Object) flushIndex);

  private CompletableFuture<AppendEntriesReplyProto> send() {
    return appends.take(
        log,
        List.of(ENTRY),
        () ->
            cached.add(TermIndex.valueOf(ENTRY))
                ? write
                : CompletableFuture.completedFuture(SUCCESS));
  }

  @Test
  void aRepeatIsNotAcknowledgedWhileTheDiskStillHasAnOlderLeadersEntries() {
    flushIndex = 9;
    var first = send();

    assertThat(send()).isCompletedExceptionally();

    flushIndex = 5;
    write.complete(SUCCESS);
    assertThat(first).isCompletedWithValue(SUCCESS);
    assertThat(send()).isCompletedWithValue(SUCCESS);
  }

  @Test
  void aWriteThatEndsBeforeItsSyncIsNotAcknowledged() {
    flushIndex = 4;
    write.complete(SUCCESS);

    assertThat(send()).isCompletedExceptionally();

    flushIndex = 5;
    assertThat(send()).isCompletedWithValue(SUCCESS);
  }
}
