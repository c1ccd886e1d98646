package dev.warren.launcher.settings;

import java.util.List;

/**
 * A set of settings keys that stop the start with a reason, unless they have one of the harmless
 * values.
 */
record Refusal(String reason, KeySet keys, List<String> harmlessValues) {
  static Refusal of(String reason, String patterns) {
    return new Refusal(reason, KeySet.of(patterns), List.of());
  }

  Refusal unless(String... values) {
    return new Refusal(reason, keys, List.of(values));
  }

  void check(Entry entry, Substitutions substitutions) {
    if (harmlessValues.isEmpty()) {
      throw entry.error("cannot be honoured: " + reason);
    }
    if (!harmlessValues.contains(substitutions.valueOf(entry))) {
      throw entry.error("can only be " + harmlessValues.get(0) + ": " + reason);
    }
  }
}
