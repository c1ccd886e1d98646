package dev.warren.storage;

import java.nio.file.Path;

/** Bytes that were once synced are no longer what was written. */
public final class DamagedJournalException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DamagedJournalException(Path file, long position, String symptom) {
    super(
        "damaged data in %s at position %d: %s; the file is left as found"
            .formatted(file, position, symptom));
  }
}
