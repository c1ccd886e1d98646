package dev.warren.broker.events;

import dev.warren.broker.node.Nodes;
import dev.warren.broker.pressure.Alarms;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Announces a node's alarms, its maintenance, and changes in the cluster's members. */
public final class NodeEvents {
  private final Events events;
  private final Alarms alarms;
  private final Nodes nodes;
  private boolean diskLow;
  private boolean memoryLow;
  private boolean draining;

  /** Empty while nobody subscribes. */
  private List<String> members = List.of();

  public NodeEvents(Events events, Alarms alarms, Nodes nodes) {
    this.events = events;
    this.alarms = alarms;
    this.nodes = nodes;
  }

  /** Announces what has changed since the last call. One thread calls it, every so often. */
  public void check() {
    diskLow = alarm("disk", diskLow, alarms.isDiskLow());
    memoryLow = alarm("memory", memoryLow, alarms.isMemoryLow());
    if (draining != nodes.isDraining()) {
      draining = !draining;
      about(draining ? "maintenance.draining" : "maintenance.revived", events.node());
    }
    compareMembers(events.isWanted() ? nodes.all() : List.of());
  }

  private boolean alarm(String source, boolean before, boolean now) {
    if (before != now) {
      events.emit(
          now ? "alarm.set" : "alarm.cleared",
          headers -> headers.put("source", source).put("node", events.node()));
    }
    return now;
  }

  /** Every member sees the change, and the first of those that it leaves alone announces it. */
  private void compareMembers(List<Nodes.Status> all) {
    List<String> before = members;
    members = all.stream().map(Nodes.Status::name).toList();
    Optional<String> speaker =
        all.stream()
            .filter(Nodes.Status::running)
            .map(Nodes.Status::name)
            .filter(before::contains)
            .min(Comparator.naturalOrder());
    if (speaker.equals(Optional.of(nodes.self()))) {
      members.stream()
          .filter(name -> !before.contains(name))
          .forEach(name -> about("node.added", name));
      before.stream()
          .filter(name -> !members.contains(name))
          .forEach(name -> about("node.deleted", name));
    }
  }

  private void about(String key, String node) {
    events.emit(key, headers -> headers.put("node", node));
  }
}
