package dev.warren.queues.request;

/** An amount that a queue can take: a number of messages, and the bytes of their bodies. */
public record Capacity(long messages, long bytes) {
  public static final Capacity NONE = new Capacity(0, 0);
  public static final Capacity UNLIMITED = new Capacity(Long.MAX_VALUE, Long.MAX_VALUE);

  public static Capacity forOne(int bodySize) {
    return new Capacity(1, bodySize);
  }

  public boolean fits(int bodySize) {
    return messages > 0 && bytes >= bodySize;
  }

  public Capacity plus(Capacity other) {
    return new Capacity(messages + other.messages, bytes + other.bytes);
  }

  public Capacity minus(Capacity other) {
    return new Capacity(Math.max(0, messages - other.messages), Math.max(0, bytes - other.bytes));
  }

  public Capacity min(Capacity other) {
    return new Capacity(Math.min(messages, other.messages), Math.min(bytes, other.bytes));
  }
}
