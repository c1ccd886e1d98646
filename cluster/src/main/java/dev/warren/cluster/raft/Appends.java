package dev.warren.cluster.raft;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;

/**
 * Hands a leader's requests to a follower's log in the order that they came, and lets no entry be
 * acknowledged before its sync. Ratis would do that with one that it is sent a second time.
 */
final class Appends {
  private final Executor workers;

  /** Completes once the log has been given the last request. */
  private CompletableFuture<?> handedOver = CompletableFuture.completedFuture(null);

  /** Of the last request that added entries. Its truncation may not have begun yet. */
  private CompletableFuture<?> written = CompletableFuture.completedFuture(null);

  Appends(Executor workers) {
    this.workers = workers;
  }

  /** For the network's thread alone. A failure makes the leader ask again. */
  @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed at once.
  CompletableFuture<AppendEntriesReplyProto> take(
      RaftLog log,
      List<LogEntryProto> entries,
      Callable<CompletableFuture<AppendEntriesReplyProto>> append) {
    var begun =
        handedOver.thenCompose(before -> Calls.on(workers, () -> begin(log, entries, append)));
    handedOver = begun.handle((reply, failure) -> null);
    return begun.thenCompose(Function.identity());
  }

  private CompletableFuture<AppendEntriesReplyProto> begin(
      RaftLog log,
      List<LogEntryProto> entries,
      Callable<CompletableFuture<AppendEntriesReplyProto>> append)
      throws Exception {
    if (entries.isEmpty()) {
      return append.call();
    }
    TermIndex last = TermIndex.valueOf(entries.get(entries.size() - 1));
    boolean repeated = log.contains(last);
    boolean early = repeated && !written.isDone();
    CompletableFuture<AppendEntriesReplyProto> answer = append.call();
    if (!repeated && log.contains(last)) {
      written = answer;
    }
    return answer.thenCompose(
        reply ->
            reply.getResult() == AppendResult.SUCCESS
                    && (early || log.getFlushIndex() < last.getIndex())
                ? CompletableFuture.failedFuture(new IOException("it is not synced yet"))
                : CompletableFuture.completedFuture(reply));
  }
}
