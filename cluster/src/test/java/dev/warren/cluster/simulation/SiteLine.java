package dev.warren.cluster.simulation;

import static dev.warren.cluster.simulation.Scheduler.MS;

import dev.warren.broker.standby.SiteConnection;
import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;

/** One connection between nodes of two sites, each of which has a scheduler of its own. */
final class SiteLine {
  private final SiteNode[] ends;
  private final SiteConnection[] connections = new SiteConnection[2];
  private final long delayNs;
  private boolean broken;

  SiteLine(SiteNode dialling, SiteNode accepting) {
    ends = new SiteNode[] {dialling, accepting};
    delayNs = dialling.site.scheduler.between(2 * MS, 40 * MS);
    connections[0] = dialling.standby.connect(towards(1), true);
    connections[1] = accepting.standby.connect(towards(0), false);
  }

  private SiteConnection.Transport towards(int end) {
    return new SiteConnection.Transport() {
      @Override
      public void send(ByteBuf message) {
        Octets bytes = Octets.copyOf(message, 0, message.writerIndex());
        message.release();
        arrive(end, () -> connections[end].receive(bytes, true));
      }

      @Override
      public void close(String reason) {
        arrive(end, SiteLine.this::cut);
      }
    };
  }

  private void arrive(int end, Runnable event) {
    Scheduler there = ends[end].site.scheduler;
    there.after(
        ends[1 - end].site.scheduler.nowNs() + delayNs - there.nowNs(),
        () -> {
          if (isOpen()) {
            event.run();
          }
        });
  }

  /** It breaks once either node has died. */
  boolean isOpen() {
    if (!ends[0].lives() || !ends[1].lives()) {
      cut();
    }
    return !broken;
  }

  void cut() {
    if (!broken) {
      broken = true;
      connections[0].closed("cut");
      connections[1].closed("cut");
    }
  }
}
