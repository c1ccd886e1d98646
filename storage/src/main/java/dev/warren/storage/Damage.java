package dev.warren.storage;

import java.nio.file.Path;

/** A place where bytes that were once synced are no longer what was written. */
public record Damage(Path file, long position, String symptom) {
  @Override
  public String toString() {
    return file + " at position " + position + ": " + symptom;
  }
}
