package dev.warren.storage;

import java.nio.file.Path;

/** Thrown when a journal's synced bytes are no longer what was written. */
public final class DamagedJournalException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Damage damage;

  public DamagedJournalException(Path file, long position, String symptom) {
    this(new Damage(file, position, symptom));
  }

  private DamagedJournalException(Damage damage) {
    super("damaged data in " + damage + "; the file is left as found");
    this.damage = damage;
  }

  public Damage damage() {
    return damage;
  }
}
