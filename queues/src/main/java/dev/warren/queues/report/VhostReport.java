package dev.warren.queues.report;

/** One virtual host on one node: the traffic of its clients, and the queues that are led there. */
public record VhostReport(String name, Throughput throughput, QueueDepth depth) {
  public static VhostReport empty(String name) {
    return new VhostReport(name, Throughput.NONE, QueueDepth.NONE);
  }

  public VhostReport plus(VhostReport other) {
    return new VhostReport(name, throughput.plus(other.throughput), depth.plus(other.depth));
  }
}
