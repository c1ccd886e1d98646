package dev.warren.broker.port;

/** An amount that a queue can take: a number of messages, and the bytes of their bodies. */
public record Room(long messages, long bytes) {
  public static final Room NONE = new Room(0, 0);
  public static final Room UNLIMITED = new Room(Long.MAX_VALUE, Long.MAX_VALUE);

  public static Room forOne(int bodySize) {
    return new Room(1, bodySize);
  }

  public boolean fits(int bodySize) {
    return messages > 0 && bytes >= bodySize;
  }

  public Room plus(Room other) {
    return new Room(messages + other.messages, bytes + other.bytes);
  }

  public Room minus(Room other) {
    return new Room(Math.max(0, messages - other.messages), Math.max(0, bytes - other.bytes));
  }

  public Room min(Room other) {
    return new Room(Math.min(messages, other.messages), Math.min(bytes, other.bytes));
  }
}
