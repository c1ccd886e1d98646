package dev.warren.storage;

import java.nio.file.Path;

/** A place in a file where synced bytes are no longer what was written. */
public record Damage(Path file, long position, String symptom) {
  @Override
  public String toString() {
    return file + " at position " + position + ": " + symptom;
  }
}
