package dev.warren.broker.salvage;

import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.state.QueueDamage;
import dev.warren.queues.state.SalvagedQueues;
import dev.warren.storage.Damage;
import dev.warren.storage.Inspection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Writes the findings of {@code verify} or {@code salvage} for an operator, a line at a time. */
public final class CheckReport {
  private final Consumer<String> out;
  private long places;
  private long queues;
  private long messages;
  private long lost;
  private boolean uncounted;

  public CheckReport(Consumer<String> out) {
    this.out = out;
  }

  public boolean foundDamage() {
    return places > 0;
  }

  public void damage(List<Damage> found) {
    places += found.size();
    found.forEach(damage -> out.accept("Damaged: " + damage));
  }

  void journal(Path directory, Inspection journal) {
    damage(journal.damage());
    if (journal.hasTornTail()) {
      out.accept(
          directory + " ends in an unfinished write. That is no damage: it was not confirmed.");
    }
  }

  void topologyGaps() {
    detail(
        "Changes to the definitions are lost: what they added is missing, and what they deleted is"
            + " back. Check users and permissions, and import your latest export.");
  }

  void shardGaps(boolean hasCheckpoint, List<QueueDefinition> defined) {
    uncounted = true;
    String names =
        defined.stream()
            .map(CheckReport::name)
            .sorted()
            .limit(20)
            .collect(Collectors.joining(", ", "", defined.size() > 20 ? " and others" : ""));
    detail(
        (hasCheckpoint ? "Commands are lost" : "The checkpoint is lost, and all that only it knew")
            + ", so any of this shard's %d queues may lack more messages than are counted here: %s."
                .formatted(defined.size(), names));
    detail(
        "Messages that were consumed may come again, flagged as redelivered, and links may repeat"
            + " some. Send again any erasure that had not been answered.");
  }

  static String name(QueueDefinition queue) {
    return queue.role() == QueueDefinition.Role.DELAY
        ? "delayed exchange '%s' in vhost '%s'".formatted(queue.name(), queue.vhost())
        : queue.describe();
  }

  void adopted(QueueDefinition queue, long count) {
    detail(
        "%d messages have lost their queue's definition. They go to %s."
            .formatted(count, name(queue)));
  }

  void queue(String name, long id, SalvagedQueues salvaged) {
    QueueDamage damage = salvaged.damage(id);
    long sound = salvaged.messages(id);
    queues += id > 0 ? 1 : 0;
    messages += sound;
    lost += damage.lost;
    List<String> facts = new ArrayList<>();
    if (damage.lost > 0) {
      facts.add(damage.lost + " lost" + (salvaged.isStream(id) ? offsets(damage) : ""));
    }
    if (damage.recovered > 0) {
      facts.add(
          damage.recovered
              + " found by a damaged index or command, so perhaps with another"
              + " priority or deadline, and without failure counts");
    }
    if (damage.ignoredRemovals > 0 && sound > 0) {
      facts.add(
          "about "
              + Math.min(sound, damage.ignoredRemovals)
              + " were consumed and will come again");
    }
    if (!damage.mayKeepIds() && salvaged.remembersIds(id)) {
      facts.add("its de-duplication ids are dropped, so that what is lost can be published again");
    }
    if (salvaged.isStream(id)) {
      addStreamFacts(damage, facts);
    }
    if (!facts.isEmpty()) {
      detail("%s: %d sound; %s.".formatted(name, sound, String.join("; ", facts)));
    }
  }

  private static void addStreamFacts(QueueDamage damage, List<String> facts) {
    if (damage.outdatedKeys > 0) {
      facts.add(
          "%d keys lost their newest record, and an OUTDATED one is now current: %s"
              .formatted(damage.outdatedKeys, String.join(", ", damage.outdatedKeyNames)));
    }
    if (damage.doubtBelow > 0) {
      facts.add(
          "a key whose newest record is below offset " + damage.doubtBelow + " may be OUTDATED");
    }
  }

  private static String offsets(QueueDamage damage) {
    long listed = damage.lostOffsets.stream().mapToLong(run -> run[1] - run[0] + 1).sum();
    return damage.lostOffsets.stream()
        .map(run -> run[0] == run[1] ? Long.toString(run[0]) : run[0] + "-" + run[1])
        .collect(Collectors.joining(", ", " (offsets ", listed < damage.lost ? " and more)" : ")"));
  }

  private void detail(String line) {
    out.accept("  " + line);
  }

  void sum() {
    String sound = "%d messages in %d queues are sound.".formatted(messages, queues);
    out.accept(
        places == 0
            ? "No damage. " + sound
            : "Damaged places: %d. Lost messages: %s%d. %s"
                .formatted(places, uncounted ? "at least " : "", lost, sound));
  }
}
