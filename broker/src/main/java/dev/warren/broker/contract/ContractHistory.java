package dev.warren.broker.contract;

import dev.warren.codec.record.Tag;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** The latest versions of one contract, oldest first. The last is in force. */
@Tag("ContractHistory")
public record ContractHistory(@Tag("versions") List<ContractVersion> versions) {
  public static final ContractHistory NONE = new ContractHistory(List.of());

  private static final int MAX_VERSIONS = 50;
  private static final int MAX_CHARACTERS = 512 << 10;

  /** The number of the version in force, or 0. */
  public long number() {
    return versions.isEmpty() ? 0 : latest().number();
  }

  public Optional<ContractVersion> version(long number) {
    return versions.stream().filter(version -> version.number() == number).findAny();
  }

  private ContractVersion latest() {
    return versions.get(versions.size() - 1);
  }

  boolean endsWith(ContractDefinition definition) {
    return !versions.isEmpty() && latest().definition().equals(definition);
  }

  /** Adds a version and forgets the oldest, unless the value means what is in force already. */
  public ContractHistory with(String json, long timeMs, String user, List<String> breaking) {
    if (endsWith(ContractDefinition.read(json))) {
      return this;
    }
    List<ContractVersion> kept = new ArrayList<>(versions);
    kept.add(new ContractVersion(number() + 1, timeMs, user, json, breaking));
    while (kept.size() > MAX_VERSIONS
        || kept.stream().skip(1).mapToInt(version -> version.json().length()).sum()
            > MAX_CHARACTERS) {
      kept.remove(0);
    }
    return new ContractHistory(List.copyOf(kept));
  }

  /**
   * Names what a new version would refuse that was allowed. One that only reports refuses nothing.
   * Any other is held to the last enforced version, so a detour through report-only hides nothing.
   */
  public List<String> breakingChanges(ContractDefinition next) {
    if (versions.isEmpty() || next.mode() != ContractDefinition.Mode.ENFORCE) {
      return List.of();
    }
    ContractDefinition former =
        versions.stream()
            .map(ContractVersion::definition)
            .filter(each -> each.mode() == ContractDefinition.Mode.ENFORCE)
            .reduce((earlier, later) -> later)
            .orElse(latest().definition());
    List<String> changes = new ArrayList<>();
    if (!next.exchange().equals(former.exchange())) {
      changes.add(
          "it now applies to the exchange '%s', and not to '%s'"
              .formatted(next.exchange(), former.exchange()));
    }
    if (!includes(former.routingKey(), next.routingKey())) {
      changes.add(
          "the routing key '%s' takes in keys that '%s' left unchecked"
              .formatted(next.routingKey(), former.routingKey()));
    }
    changes.addAll(SchemaComparison.breakingChanges(former.schema(), next.schema()));
    return changes;
  }

  /** Whether the first topic pattern is sure to match every key that the second does. */
  private static boolean includes(String wide, String narrow) {
    String[] words = narrow.isEmpty() ? new String[0] : narrow.split("\\.", -1);
    // Each bit is a number of the narrow pattern's words that the wide one can have covered so far.
    BitSet covered = new BitSet();
    covered.set(0);
    for (String word : wide.isEmpty() ? new String[0] : wide.split("\\.", -1)) {
      BitSet next = new BitSet();
      for (int at : covered.stream().toArray()) {
        if (word.equals("#")) {
          next.set(at, words.length + 1);
        } else if (at < words.length
            && (word.equals(words[at]) || (word.equals("*") && !words[at].equals("#")))) {
          next.set(at + 1);
        }
      }
      covered = next;
    }
    return covered.get(words.length);
  }
}
