package dev.warren.broker.insight;

import dev.warren.broker.counting.Flow;

/** One virtual host on one node: the traffic of its clients, and the queues that are led there. */
public record VhostReport(String name, Flow flow, Depth depth) {
  public static VhostReport empty(String name) {
    return new VhostReport(name, Flow.NONE, Depth.NONE);
  }

  public VhostReport plus(VhostReport other) {
    return new VhostReport(name, flow.plus(other.flow), depth.plus(other.depth));
  }
}
