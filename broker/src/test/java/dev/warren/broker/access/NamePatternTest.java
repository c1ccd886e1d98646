package dev.warren.broker.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamePatternTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          ^(?!hr\\.employee$).* hr.org hr.employee
          ^[[:alpha:]]+$ abc a1
          ^[^[:digit:].]+$ abc a.c
          ^[[:word:]]+$ a_1 a-1
          ^[]a[]+$ ]a[ b
          ^[a&&b]$ & c
          ^{client_id}-.* {client_id}-1 client_id-1
          ^(?P<site>dc)\\d{1,2}$ dc12 dc123
          ^\\Q(a|\\E+$ (a|| a
          ^[(|)]$ | =
          (?i)^HR hr.x x.hr
          (?<!amq\\.)gen x.gen amq.gen
          """)
  void readsRabbitMqsDialect(String regex, String matching, String other) {
    assertThat(new NamePattern(regex).matches(matching)).isTrue();
    assertThat(new NamePattern(regex).matches(other)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "a|*", "(+)", "(a", "[a", "a\\", "(?x)a", "[[:nope:]]"})
  void refusesWhatIsMalformed(String regex) {
    assertThatThrownBy(() -> NamePattern.check(regex)).isInstanceOf(PatternSyntaxException.class);
    assertThat(new NamePattern(regex).matches("a")).isFalse();
  }

  /** Each would run for years or fill the heap. Most read nothing while they do. */
  static Stream<String> catastrophic() {
    return Stream.of(
        "^(.*a){30}b",
        "^(?!b)(.*a){30}b",
        "(((a{1000}){1000}){1000}){1000}b",
        "((a{1000})\\Q\\E{1000})\\Q\\E{1000}b",
        "(|)".repeat(60) + "(?!)",
        "$" + "(|)".repeat(60) + "b",
        "()?".repeat(60) + "\\z^",
        "^?".repeat(60) + "(?!)",
        "()" + "\\1?".repeat(60) + "(?!)",
        "((){2000000000}){2000000000}b",
        "(^{2000000000}){2000000000}b",
        "(a{0}{2000000000}){2000000000}b",
        "((?i)\\Q\\E{2000000000}){2000000000}b");
  }

  @ParameterizedTest
  @MethodSource("catastrophic")
  @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void givesUpOnACatastrophicPattern(String regex) {
    assertThat(new NamePattern(regex).matches("a".repeat(255))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "^(.*a){30}b|z$",
        "(a+)+b|z$",
        ".*b|.*c|z$",
        "^(?!amq\\.).*",
        "^(?!.*\\.dlq$|.*\\.retry$|.*\\.tmp$)(\\w|-)+$"
      })
  void findsAMatchInTheLongestName(String regex) {
    assertThat(new NamePattern(regex).matches("a".repeat(254) + "z")).isTrue();
  }

  @Test
  void backtracksOnlyInProportionToTheName() {
    NamePattern quadratic = new NamePattern("(?!b).*b|z$");

    assertThat(quadratic.matches("a".repeat(30) + "z")).isTrue();
    assertThat(quadratic.matches("a".repeat(254) + "z")).isFalse();
    assertThat(new NamePattern("a").matches("a".repeat(256))).isFalse();
  }

  @Test
  void keepsRabbitMqsRulesBeyondAscii() {
    assertThat(new NamePattern("(?i)^k$").matches("\u212a")).isFalse();
    assertThat(new NamePattern("^a$").matches("a\n")).isTrue();
  }

  @Property(seed = "1", tries = 2000)
  void neitherEngineChangesAVerdict(
      @ForAll("patterns") String regex,
      @ForAll @Chars({'a', 'b', '.'}) @StringLength(max = 5) String name) {
    boolean expected = Pattern.compile(regex).matcher(name).find();
    Pattern probed = Pattern.compile(PatternTranslation.of(regex, "(?=)"));
    LinearPattern linear = LinearPattern.of(regex);

    assertThat(probed.matcher(name).find()).isEqualTo(expected);
    if (linear != null) {
      assertThat(linear.matches(name)).isEqualTo(expected);
    }
  }

  @Provide
  Arbitrary<String> patterns() {
    Arbitrary<String> shapes =
        Arbitraries.of(
            "%s", "(%s)*", "(?:%s|b)+?", "(%s|)?", "(?!%s)", "(?=%s)", "(?>%s)", "(%s){2}");
    return Arbitraries.recursive(
        () -> Arbitraries.of("a", "b*", ".", "\\.", "^", "$", "[^a]", "a++", "\\b", "(?<=a|b)"),
        parts ->
            parts
                .list()
                .ofMaxSize(3)
                .flatMap(list -> shapes.map(shape -> shape.replace("%s", String.join("", list)))),
        1,
        3);
  }
}
