package dev.warren.launcher.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.broker.access.NamePattern;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Parses and describes the values that a settings key accepts.
 *
 * @param expected completes the sentence "this key must be ..."
 * @param parser gives nothing for text that is not such a value
 */
record ValueType<T>(String expected, Function<String, Optional<T>> parser) {
  static final ValueType<String> TEXT = new ValueType<>("text", Optional::of);
  static final ValueType<Boolean> BOOLEAN =
      TEXT.where("true or false", text -> text.matches("(?i)true|false")).map(Boolean::valueOf);
  static final ValueType<String> NONE = oneOf("none");
  static final ValueType<Integer> PORT = integer(0, 65535);
  static final ValueType<String> NAME =
      TEXT.where("1 to 255 bytes long", s -> !s.isEmpty() && s.getBytes(UTF_8).length <= 255);
  static final ValueType<String> PASSWORD =
      TEXT.where(
          "text that is not empty; an 'encrypted:' one needs "
              + Decrypter.KEY
              + " in advanced.config",
          text -> !text.isEmpty() && !text.startsWith(Decrypter.PREFIX));
  static final ValueType<String> REGEX = TEXT.where("a regular expression", ValueType::compiles);
  static final ValueType<Duration> MILLISECONDS =
      matching("[0-9]{1,12}")
          .map(Long::valueOf)
          .where("a number of milliseconds, above 0 and of at most 12 digits", n -> n > 0)
          .map(Duration::ofMillis);

  /** The longest duration that a setting has, about 31 years. */
  private static final Duration FOR_EVER = Duration.ofMillis(999_999_999_999L);

  static final ValueType<Duration> TIMEOUT =
      new ValueType<>(
          "a number of milliseconds above 0, or infinity",
          text ->
              text.matches("infinity|[1-9][0-9]{12,}")
                  ? Optional.of(FOR_EVER)
                  : MILLISECONDS.parser().apply(text));
  static final ValueType<Integer> LIMIT =
      new ValueType<>(
          "a whole number from 0, or infinity",
          text ->
              text.equals("infinity")
                  ? Optional.of(Integer.MAX_VALUE)
                  : integer(0, Integer.MAX_VALUE).parser().apply(text));

  static ValueType<String> matching(String regex) {
    return TEXT.where("of the form " + regex, Pattern.compile(regex).asMatchPredicate());
  }

  static ValueType<String> oneOf(String... choices) {
    return TEXT.where(String.join(" or ", choices), List.of(choices)::contains);
  }

  static ValueType<Integer> integer(int min, int max) {
    return matching("[+-]?[0-9]{1,18}")
        .map(Long::valueOf)
        .where("a whole number from " + min + " to " + max, n -> n >= min && n <= max)
        .map(Long::intValue);
  }

  static ValueType<Double> decimal(int max) {
    return matching("[0-9]{1,9}(\\.[0-9]{1,18})?")
        .map(Double::valueOf)
        .where("a number from 0 to " + max + ", such as 0.5", n -> n <= max);
  }

  <R> ValueType<R> map(Function<T, R> convert) {
    return new ValueType<>(expected, text -> parser.apply(text).map(convert));
  }

  ValueType<T> where(String narrower, Predicate<T> test) {
    return new ValueType<>(narrower, text -> parser.apply(text).filter(test));
  }

  private static boolean compiles(String regex) {
    try {
      NamePattern.check(regex);
      return true;
    } catch (PatternSyntaxException e) {
      return false;
    }
  }
}
