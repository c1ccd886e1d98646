package dev.warren.federation.link;

import dev.warren.broker.events.Events;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Announces the links of this node whose state has changed, or that are deleted. For one thread.
 */
final class LinkEvents {
  private record Announced(Link link, LinkStatus status) {}

  private final Events events;
  private final Map<LinkId, Announced> announced = new HashMap<>();

  LinkEvents(Events events) {
    this.events = events;
  }

  void update(Map<LinkId, LinkRunner> runners, Set<LinkId> defined) {
    if (!events.isWanted()) {
      announced.clear();
      return;
    }
    runners.forEach(
        (id, runner) -> {
          Announced now = new Announced(runner.link, runner.status());
          Announced last = announced.put(id, now);
          if (last == null || last.status.state() != now.status.state()) {
            emit(now, "status");
          }
        });
    announced.forEach(
        (id, last) -> {
          if (!defined.contains(id)) {
            emit(last, "removed");
          }
        });
    announced.keySet().retainAll(runners.keySet());
  }

  private void emit(Announced what, String verb) {
    events.emit(
        what.link.eventPrefix() + "." + verb,
        headers -> what.link.describe(what.status, headers.put("vhost", what.link.id().vhost())));
  }
}
