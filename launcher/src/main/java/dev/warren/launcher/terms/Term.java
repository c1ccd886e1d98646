package dev.warren.launcher.terms;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An Erlang term. The methods that take {@code what} name it in their error. */
public sealed interface Term {
  Position at();

  record Atom(Position at, String name) implements Term {}

  /** A string or a binary, which settings use alike. */
  record Text(Position at, String value) implements Term {}

  record Whole(Position at, BigInteger value) implements Term {}

  record Real(Position at, double value) implements Term {}

  /**
   * Such as {@code fun lists:sort/1}, or a call such as {@code public_key:cacerts_get()}. Neither
   * is run.
   */
  record Fun(Position at, String name) implements Term {}

  /** A list. A map is read as the list of its {@code {Key, Value}} tuples. */
  record Sequence(Position at, List<Term> items) implements Term {}

  record Tuple(Position at, List<Term> items) implements Term {}

  default boolean isAtom(String name) {
    return this instanceof Atom atom && atom.name.equals(name);
  }

  /** An atom, a text or a number, as a settings file would have it. */
  default Optional<String> scalar() {
    if (this instanceof Atom atom) {
      return Optional.of(atom.name);
    } else if (this instanceof Text text) {
      return Optional.of(text.value);
    } else if (this instanceof Whole whole) {
      return Optional.of(whole.value.toString());
    } else if (this instanceof Real real) {
      return Optional.of(BigDecimal.valueOf(real.value).toPlainString());
    }
    return Optional.empty();
  }

  default String text(String what) {
    if (this instanceof Atom atom) {
      return atom.name;
    } else if (!(this instanceof Text text)) {
      throw at().error(what + " must be a string, a binary or an atom");
    } else if (text.value.contains("\uFFFD")) {
      throw at().error(what + " is not UTF-8");
    } else {
      return text.value;
    }
  }

  default boolean truth(String what) {
    if (!isAtom("true") && !isAtom("false")) {
      throw at().error(what + " must be true or false");
    }
    return isAtom("true");
  }

  default long whole(String what, long min, long max) {
    if (this instanceof Whole whole
        && whole.value.bitLength() < Long.SIZE
        && whole.value.longValue() >= min
        && whole.value.longValue() <= max) {
      return whole.value.longValue();
    }
    throw at().error(what + " must be a whole number from " + min + " to " + max);
  }

  default List<Term> list(String what) {
    if (this instanceof Sequence sequence) {
      return sequence.items;
    }
    throw at().error(what + " must be a list");
  }

  /** Returns the items of a tuple of this size. */
  default Optional<List<Term>> tuple(int size) {
    return this instanceof Tuple tuple && tuple.items.size() == size
        ? Optional.of(tuple.items)
        : Optional.empty();
  }

  /** A list of {@code {Key, Value}}, in which a bare {@code Key} means {@code {Key, true}}. */
  default Map<String, Term> properties(String what) {
    Map<String, Term> properties = new LinkedHashMap<>();
    for (Term item : list(what)) {
      List<Term> pair =
          item instanceof Atom
              ? List.of(item, new Atom(item.at(), "true"))
              : item.tuple(2)
                  .orElseThrow(() -> item.at().error("expected {Key, Value} in " + what));
      String key = pair.get(0).text("a key in " + what);
      if (properties.put(key, pair.get(1)) != null) {
        throw item.at().error(key + " is given twice in " + what);
      }
    }
    return properties;
  }
}
