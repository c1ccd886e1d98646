package dev.warren.storage;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Syncs a journal's files in groups: one sync covers every record that was complete when it began.
 */
final class Syncer {
  private record OpenFile(Segment segment, FileChannel channel) {}

  private final Path directory;
  private final Disk disk;
  private final Executor executor;
  private final Runnable onSynced;
  private final Consumer<Throwable> onFailure;

  /** Held for a whole sync, which the checkpoint writer may also run. */
  private final Object syncLock = new Object();

  private final List<OpenFile> files = new ArrayList<>();
  private long complete;
  private boolean scheduled;
  private int linkedSegment = -1;

  /** The newest segment that has a {@link SyncMarker}. */
  private int markedSegment;

  private boolean failed;
  private volatile long synced;

  Syncer(Path directory, JournalOptions options, long synced) {
    this.directory = directory;
    this.disk = options.disk();
    this.executor = options.syncExecutor();
    this.onSynced = options.onSynced();
    this.onFailure = options.onFailure();
    this.complete = synced;
    this.synced = synced;
  }

  long synced() {
    return synced;
  }

  synchronized void track(SegmentAppender appender) {
    files.add(new OpenFile(appender.segment, appender.file));
  }

  /** Lets the next sync cover the records up to this one, which ends a group. */
  synchronized void completed(long sequence) {
    complete = sequence;
  }

  void syncSoon() {
    synchronized (this) {
      if (scheduled || complete == synced) {
        return;
      }
      scheduled = true;
    }
    executor.execute(this::runScheduled);
  }

  private void runScheduled() {
    synchronized (this) {
      scheduled = false;
    }
    try {
      syncNow();
    } catch (IOException | RuntimeException e) {
      onFailure.accept(e);
    }
  }

  void syncNow() throws IOException {
    synchronized (syncLock) {
      if (failed) {
        // The kernel reports a lost write once: a second force would succeed, and lie.
        throw new IOException("an earlier sync of " + directory + " failed");
      }
      long target;
      List<OpenFile> dirty;
      synchronized (this) {
        target = complete;
        if (target == synced) {
          return;
        }
        dirty = List.copyOf(files);
        files.subList(0, files.size() - 1).clear();
      }
      failed = true;
      force(dirty);
      writeMarker(dirty, target);
      failed = false;
      synced = target;
    }
    onSynced.run();
  }

  private void force(List<OpenFile> dirty) throws IOException {
    for (OpenFile file : dirty) {
      disk.force(file.segment.file(), file.channel);
      if (file.segment.number > linkedSegment) {
        disk.forceDirectory(file.segment.directory);
        disk.forceDirectory(directory);
        linkedSegment = file.segment.number;
      }
    }
    for (OpenFile finished : dirty.subList(0, dirty.size() - 1)) {
      finished.channel.close();
    }
  }

  private void writeMarker(List<OpenFile> forced, long target) throws IOException {
    for (int i = forced.size() - 1; i >= 0 && forced.get(i).segment.number > markedSegment; i--) {
      Segment segment = forced.get(i).segment;
      if (segment.firstSequence <= target) {
        new SyncMarker(segment.number, target).write(directory);
        markedSegment = segment.number;
      }
    }
  }

  void close() throws IOException {
    synchronized (syncLock) {
      synchronized (this) {
        for (OpenFile file : files) {
          file.channel.close();
        }
        complete = synced;
      }
    }
  }
}
