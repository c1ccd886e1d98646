package dev.warren.launcher.terms;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TermReaderTest {
  private static final List<String> BLANKS = List.of("", "", " ", "\t", "\n", "\r\n", " % \"]\n");
  private static final String CHARACTERS = "ab Z09\"'\\%[]{},.<>#$\né日😀";

  /** A term as someone might write it, and as {@link #show} gives it. */
  private record Sample(String written, String shown) {}

  private static String show(Term term) {
    if (term instanceof Term.Sequence list) {
      return list.items().stream().map(TermReaderTest::show).collect(joining(",", "[", "]"));
    } else if (term instanceof Term.Tuple tuple) {
      return tuple.items().stream().map(TermReaderTest::show).collect(joining(",", "{", "}"));
    } else if (term instanceof Term.Fun fun) {
      return fun.name();
    }
    return term.getClass().getSimpleName() + "(" + term.scalar().orElseThrow() + ")";
  }

  private static Sample sample(Random random, int depth) {
    int number = random.nextInt();
    String text =
        random
            .ints(random.nextInt(8), 0, (int) CHARACTERS.codePoints().count())
            .mapToObj(i -> Character.toString(CHARACTERS.codePoints().toArray()[i]))
            .collect(joining());
    return switch (random.nextInt(depth == 0 ? 7 : 10)) {
      case 0 -> new Sample("" + number, "Whole(" + number + ")");
      case 1 ->
          new Sample("16#" + Integer.toHexString(number >>> 1), "Whole(" + (number >>> 1) + ")");
      case 2 -> new Sample(number % 1000 + ".25", "Real(" + number % 1000 + ".25)");
      case 3 -> new Sample("a_B@" + (number >>> 1), "Atom(a_B@" + (number >>> 1) + ")");
      case 4 -> new Sample(quote(random, text, "'"), "Atom(" + text + ")");
      case 5 -> new Sample(quote(random, text, "\""), "Text(" + text + ")");
      case 6 -> new Sample("<<" + quote(random, text, "\"") + "/utf8>>", "Text(" + text + ")");
      case 7 -> compound(random, depth, "[", "]");
      case 8 -> compound(random, depth, "{", "}");
      default -> {
        Sample key = sample(random, depth - 1);
        Sample value = sample(random, depth - 1);
        yield new Sample(
            "#{" + key.written + " => " + value.written + "}",
            "[{" + key.shown + "," + value.shown + "}]");
      }
    };
  }

  private static Sample compound(Random random, int depth, String open, String close) {
    List<Sample> items =
        Stream.generate(() -> sample(random, depth - 1)).limit(random.nextInt(5)).toList();
    return new Sample(
        items.stream()
            .map(item -> blank(random) + item.written + blank(random))
            .collect(joining(",", open, close)),
        items.stream().map(Sample::shown).collect(joining(",", open, close)));
  }

  private static String blank(Random random) {
    return BLANKS.get(random.nextInt(BLANKS.size()));
  }

  private static String quote(Random random, String text, String quote) {
    return text.codePoints()
        .mapToObj(
            c ->
                random.nextInt(4) == 0
                    ? "\\x{" + Integer.toHexString(c) + "}"
                    : (c == '\\' || c == quote.charAt(0) ? "\\" : "") + Character.toString(c))
        .collect(joining("", quote, quote));
  }

  private static void refused(String text, String message) {
    assertThatThrownBy(() -> TermReader.read(text))
        .isInstanceOf(TermException.class)
        .hasMessageStartingWith(message);
  }

  @Test
  void anyTermReadsBackHoweverItIsLaidOut() {
    Random random = new Random(6);
    for (int i = 0; i < 2000; i++) {
      Sample sample = sample(random, 4);
      String file = (i % 2 == 0 ? "\uFEFF" : "") + blank(random) + sample.written + ".\r\n";
      assertThat(show(TermReader.read(file))).as(file).isEqualTo(sample.shown);
    }
  }

  @Test
  void aFileThatWasCutShortIsNeverAccepted() {
    Random random = new Random(7);
    for (int i = 0; i < 2000; i++) {
      String whole = compound(random, 3, "[", "]").written + ".";
      refused(whole.substring(0, random.nextInt(1, whole.length())), "");
    }
  }

  @Test
  void aTypoGivesATermOrAPositionInTheFile() {
    Random random = new Random(8);
    String typos = "\"'\\%[]{},.<>#$=/x^0-_e|";
    int refusals = 0;
    for (int i = 0; i < 5000; i++) {
      StringBuilder text = new StringBuilder(compound(random, 3, "[", "]").written + ".");
      text.setCharAt(random.nextInt(text.length()), typos.charAt(random.nextInt(typos.length())));
      try {
        TermReader.read(text.toString());
      } catch (TermException e) {
        refusals++;
        assertThat(Long.parseLong(e.getMessage().split(":", 2)[0]))
            .isBetween(1L, text.toString().lines().count() + 1);
      }
    }
    assertThat(refusals).isBetween(1000, 4999);
  }

  @Test
  void readsTheRarerForms() {
    assertThat(
            show(
                TermReader.read(
                    "[\"a\" \"b\\t\\101\\x42\\^J\", $a, 1_000, -2#101, 1.5e3, <<>>, <<104,\"i\">>,"
                        + " <<\"é\">>, fun m:f/1, #{}].")))
        .isEqualTo(
            "[Text(ab\tAB\n),Whole(97),Whole(1000),Whole(-5),Real(1500.0),Text(),Text(hi),Text(é),m:f/1,[]]");
  }

  @Test
  void errorsGiveLineAndColumn() {
    refused(
        "[\r\n {a, 1}\r\n {b, 2}].",
        "3:2: expected a comma, or ] to end the list that begins at 1:1");
    refused("[{a, 1},\n].", "2:1: expected a term; is there a comma too many?");
    refused("\uFEFF[{'😀', \"secret}].", "1:8: a string begins here and never ends");
    refused("% nothing", "1:10: the file is empty");
    refused("[]", "1:3: expected a full stop");
    refused("[]. [].", "1:5: expected nothing after the full stop");
    refused("[Name].", "1:2: expected a term");
    refused("[<<256>>].", "1:4: a part of a binary must be a whole number from 0 to 255");
    refused("[2#12].", "1:2: expected a base");
    refused("[\"\\x{D800}\"].", "1:3: expected \\xHH");
  }

  @Test
  void limitsAreExact() {
    assertThat(show(TermReader.read("[".repeat(64) + "]".repeat(64) + "."))).hasSize(128);
    refused("[".repeat(100_000), "1:65: terms may nest at most 64 deep");
    assertThat(TermReader.read("[" + "1,".repeat(199_998) + "1].").list("it")).hasSize(199_999);
    refused("[" + "1,".repeat(199_999) + "1].", "1:400000: a file may hold at most 200000 terms");
    refused("9".repeat(101) + ".", "1:1: a number may have at most 100 characters");
    refused("a".repeat(256) + ".", "1:1: an atom may have at most 255 characters");
  }
}
