package dev.warren.storage;

/** Packs a position in a journal into a long: the segment's number and a byte offset. */
public final class Position {
  private Position() {}

  static long of(int segment, int offset) {
    return (long) segment << 32 | offset;
  }

  public static int segment(long position) {
    return (int) (position >>> 32);
  }

  public static int offset(long position) {
    return (int) position;
  }
}
