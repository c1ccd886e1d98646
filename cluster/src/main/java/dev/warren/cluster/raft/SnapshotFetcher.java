package dev.warren.cluster.raft;

import dev.warren.cluster.net.Member;
import dev.warren.concurrent.Futures;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.Directories;
import dev.warren.storage.JournalCopy;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches a snapshot, which is a copy of another node's journal, for a replica that is too far
 * behind to catch up from the log. After an interruption it keeps what it has, and resumes from a
 * newer checkpoint of the same journal.
 */
final class SnapshotFetcher {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotFetcher.class);
  private static final int LINEAGE_BYTES = 36;
  private static final int PART_BYTES = 1 << 20;
  private static final int PARTS_AHEAD = 4;
  private static final long RETRY_MS = 500;
  private static final int FAILURES_PER_SOURCE = 5;

  private record Asked(JournalCopy.Part part, CompletableFuture<byte[]> bytes) {}

  private interface Step<T> {
    T run() throws IOException;
  }

  /**
   * Says that the snapshot does not fit on the disk, though it may once the present journal is
   * deleted.
   */
  private static final class NoRoom extends IOException {
    private static final long serialVersionUID = 1;
    final boolean fitsWithoutJournal;

    NoRoom(long bytes, boolean fitsWithoutJournal) {
      super("there is no room for " + bytes / 1_000_000 + " MB");
      this.fitsWithoutJournal = fitsWithoutJournal;
    }
  }

  private final Group group;
  private final GroupFiles files;
  private final SnapshotTransfer snapshots;
  private final Consumer<EntryId> install;
  private final Runnable discardJournal;
  private volatile boolean stopped;
  private boolean busy;
  private int failures;
  private String lastFailure = "";

  /** Identifies the journal that the incoming files come from. */
  private volatile String lineage = "";

  /** The index that an unfinished copy was to reach, or zero if there is none. */
  private long neededIndex;

  private long appliedIndex;

  SnapshotFetcher(
      Group group, SnapshotTransfer snapshots, Consumer<EntryId> install, Runnable discardJournal) {
    this.group = group;
    this.files = group.files();
    this.snapshots = snapshots;
    this.install = install;
    this.discardJournal = discardJournal;
    snapshots.serve(files);
  }

  void stop() {
    stopped = true;
  }

  /**
   * Makes one attempt, unless one is under way. Any member's checkpoint is committed, so it tries
   * the others if the leader's will not do.
   *
   * @param mayDiscard whether a leader is known to have all that the journal here has
   */
  void start(@Nullable String leader, GroupMembers members, long minIndex, boolean mayDiscard) {
    List<String> sources =
        Stream.concat(
                Stream.ofNullable(leader),
                members.all().stream()
                    .filter(peer -> !peer.equals(group.self()))
                    .map(Member::nameOf))
            .distinct()
            .filter(group.network()::reaches)
            .toList();
    if (busy || sources.isEmpty()) {
      return;
    }
    busy = true;
    neededIndex = Math.max(1, minIndex);
    appliedIndex = 0;
    String source = sources.get(failures / FAILURES_PER_SOURCE % sources.size());
    Futures.whenDone(
        copy(source, minIndex, Long.MAX_VALUE),
        (end, failure) ->
            group
                .linkSet()
                .loop()
                .execute(
                    () -> {
                      if (stopped) {
                        return;
                      } else if (failure == null) {
                        LOG.info("Copied group {}", group.name());
                        failures = 0;
                        install.accept(end);
                        dropCopy();
                      } else {
                        failed(failure, mayDiscard);
                      }
                      group.linkSet().loop().schedule(RETRY_MS, this::endAttempt);
                    }));
  }

  private void endAttempt() {
    busy = false;
    dropIfNeedless();
  }

  /** Says how far a sound replica has come without a copy. */
  void reached(long index) {
    appliedIndex = index;
    dropIfNeedless();
  }

  /** An unfinished copy takes room, and no erasure reaches it. */
  private void dropIfNeedless() {
    if (!busy && !stopped && neededIndex > 0 && appliedIndex >= neededIndex) {
      dropCopy();
    }
  }

  private void dropCopy() {
    neededIndex = 0;
    lineage = "";
    snapshots.worker.execute(() -> unchecked(this::deleteIncoming));
  }

  private void failed(Throwable failure, boolean mayDiscard) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    failures++;
    if (cause instanceof DamagedJournalException) {
      lineage = "";
    } else if (cause instanceof NoRoom full && full.fitsWithoutJournal && mayDiscard) {
      discardJournal.run();
    }
    if (!lastFailure.equals(cause.toString())) {
      lastFailure = cause.toString();
      LOG.warn(
          "The copy of group {} was interrupted, and will go on: {}",
          group.name(),
          cause.getMessage());
    }
  }

  /**
   * Copies one checkpoint. The source moves on during a long round, so rounds repeat while they get
   * shorter.
   */
  private CompletableFuture<EntryId> copy(String source, long minIndex, long bytesOfLastRound) {
    return snapshots
        .ask(source, read(null, null))
        .thenComposeAsync(
            answer ->
                unchecked(
                    () -> {
                      String offered =
                          new String(answer, 0, LINEAGE_BYTES, StandardCharsets.US_ASCII);
                      if (!offered.equals(lineage)) {
                        deleteIncoming();
                        lineage = offered;
                      }
                      JournalCopy copy =
                          new JournalCopy(
                              files.incoming(),
                              Arrays.copyOfRange(answer, LINEAGE_BYTES, answer.length),
                              files.disk());
                      AppliedPosition position = AppliedPosition.atEndOf(copy.state());
                      if (position.applied().index() < minIndex) {
                        throw new IOException("the checkpoint of node " + source + " is too old");
                      }
                      Deque<JournalCopy.Part> parts = new ArrayDeque<>(copy.missing(PART_BYTES));
                      long bytes = parts.stream().mapToLong(JournalCopy.Part::bytes).sum();
                      if (!files.disk().hasRoomFor(bytes)) {
                        throw new NoRoom(
                            bytes,
                            files.disk().hasRoomFor(bytes - Directories.size(files.journal())));
                      }
                      LOG.info(
                          "Catching up: copying {} MB of group {} from node {}",
                          bytes / 1_000_000,
                          group.name(),
                          source);
                      boolean again = bytes > 2L * group.segmentBytes() && bytes < bytesOfLastRound;
                      return fetch(source, copy, parts, new ArrayDeque<>())
                          .thenComposeAsync(
                              fetched ->
                                  again
                                      ? copy(source, minIndex, bytes)
                                      : unchecked(
                                          () -> {
                                            copy.finish(
                                                position
                                                    .withLogStart(copy.end())
                                                    .appendTo(
                                                        Unpooled.buffer()
                                                            .writeBytes(
                                                                AppliedPosition.stateMachinePart(
                                                                    copy.state()))));
                                            return CompletableFuture.completedFuture(
                                                position.applied());
                                          }),
                              snapshots.worker);
                    }),
            snapshots.worker);
  }

  private CompletableFuture<Void> fetch(
      String source, JournalCopy copy, Deque<JournalCopy.Part> parts, Deque<Asked> asked) {
    while (asked.size() < PARTS_AHEAD && !parts.isEmpty()) {
      JournalCopy.Part part = parts.remove();
      asked.add(new Asked(part, snapshots.ask(source, read(lineage, part))));
    }
    Asked next = asked.poll();
    return next == null
        ? CompletableFuture.completedFuture(null)
        : next.bytes.thenComposeAsync(
            bytes ->
                unchecked(
                    () -> {
                      copy.write(next.part, bytes);
                      return fetch(source, copy, parts, asked);
                    }),
            snapshots.worker);
  }

  private SnapshotTransfer.Read read(@Nullable String of, JournalCopy.@Nullable Part part) {
    return new SnapshotTransfer.Read(group.name(), of, part);
  }

  private boolean deleteIncoming() throws IOException {
    Directories.deleteTree(files.incoming(), files.disk());
    return true;
  }

  private <T> T unchecked(Step<T> step) {
    try {
      return step.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
