package dev.warren.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts the segments that a journal had before encryption was turned on, one at a time on the
 * checkpoint executor. Their content stays as it is, so no position changes.
 */
final class SegmentEncrypter {
  private final JournalOptions options;
  private final Segments segments;
  private final Deque<Segment> plain = new ArrayDeque<>();

  /** Its encrypted file is written or being written, and its plain one is still in use. */
  private @Nullable Segment copied;

  private volatile boolean busy;

  SegmentEncrypter(JournalOptions options, Segments segments) {
    this.options = options;
    this.segments = segments;
    Encryption encryption = options.disk().encryption();
    if (encryption.isOn() && encryption.acceptsPlainSegments()) {
      segments.all().stream()
          .filter(segment -> Files.exists(segment.plainFile()))
          .forEach(plain::add);
    }
  }

  /** Takes the next step, and returns whether there is more to do. */
  boolean poll() {
    Segment done = copied;
    if (busy) {
      return true;
    } else if (done != null) {
      copied = null;
      // A segment that has been reclaimed belongs to the thread that deletes it.
      if (segments.has(done.number)) {
        done.unmap();
      }
      start(() -> done.deletePlainFile(options.disk()));
      return true;
    }
    while (!plain.isEmpty() && !segments.has(plain.getFirst().number)) {
      plain.removeFirst();
    }
    if (plain.isEmpty()) {
      return false;
    } else if (hasRoomFor(plain.getFirst())) {
      Segment next = plain.removeFirst();
      copied = next;
      start(() -> next.encryptPlainFile(options.disk()));
    }
    return true;
  }

  /** Runs to the end, or as far as the disk has room. The executor must run its tasks at once. */
  void finish() {
    while (poll()
        && !busy
        && (copied != null || plain.isEmpty() || hasRoomFor(plain.getFirst()))) {}
  }

  private boolean hasRoomFor(Segment segment) {
    try {
      return options.disk().hasRoomFor(Frames.storedSize(0, segment.size));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void start(JournalOptions.Work work) {
    busy = true;
    options.inBackground(
        () -> {
          work.run();
          busy = false;
          options.onSynced().run();
        });
  }
}
