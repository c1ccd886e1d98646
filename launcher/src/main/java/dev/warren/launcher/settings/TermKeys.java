package dev.warren.launcher.settings;

import dev.warren.launcher.terms.Position;
import dev.warren.launcher.terms.Term;
import dev.warren.launcher.terms.TermException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Reads an Erlang property list by removing each known key, so that a mistyped one is left over and
 * reported.
 */
final class TermKeys {
  private final String what;
  private final Position at;
  private final Map<String, Term> unread;
  private final Function<String, Optional<Term>> fallback;

  TermKeys(String what, Term list, Map<String, Term> defaults) {
    this(what, list, key -> Optional.ofNullable(defaults.get(key)));
  }

  private TermKeys(String what, Term list, Function<String, Optional<Term>> fallback) {
    this.what = what;
    this.at = list.at();
    this.unread = list.properties(what);
    this.fallback = fallback;
  }

  /** Returns a nested list, which falls back on this one for the keys that it lacks. */
  TermKeys inner(String name, Term list) {
    return new TermKeys(name + " of " + what, list, this::take);
  }

  Optional<Term> take(String key) {
    return Optional.ofNullable(unread.remove(key)).or(() -> fallback.apply(key));
  }

  Position at() {
    return at;
  }

  TermException lacks(String something) {
    return at.error(what + " lacks " + something);
  }

  void refuseTheRest() {
    unread.forEach(
        (key, value) -> {
          throw value.at().error(key + " is not a key of " + what + ", or is given twice");
        });
  }
}
