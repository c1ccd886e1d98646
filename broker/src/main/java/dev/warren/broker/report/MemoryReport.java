package dev.warren.broker.report;

/**
 * The memory of a node's process, in bytes.
 *
 * @param resident what is in RAM, without mapped files. Where the system does not say, it is {@link
 *     #allocated}
 * @param code classes and compiled code
 * @param buffers what lies outside the heap for sockets and messages
 * @param unused what the JVM has taken for heap and code, and does not use now
 */
public record MemoryReport(long resident, long heap, long code, long buffers, long unused) {
  public long used() {
    return heap + code + buffers;
  }

  public long allocated() {
    return used() + unused;
  }

  /** What is resident beyond that, such as the stacks of threads. */
  public long other() {
    return Math.max(0, resident - allocated());
  }
}
