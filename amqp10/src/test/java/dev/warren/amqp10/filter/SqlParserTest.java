package dev.warren.amqp10.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.ValueWriter;
import dev.warren.amqp10.message.FieldValues;
import dev.warren.amqp10.message.Sections;
import dev.warren.codec.FieldTable;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlParserTest {
  private final Sections message = message();

  private static Sections message() {
    ByteBuf encoded = Unpooled.buffer();
    ValueWriter out = new ValueWriter(encoded);
    int properties = out.descriptor(Descriptors.PROPERTIES).beginList();
    out.none().none().none().string("it's 100%").end(properties, 4);
    FieldValues.writeArguments(
        out.descriptor(Descriptors.APPLICATION_PROPERTIES),
        FieldTable.builder().put("n", 7).put("a b", "red").put("ok", true).build());
    return Sections.of(encoded);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n = 7.0",
        "1 + n * 2 = 15",
        "n / 2 = 3.5",
        "10 - n - 1 = 2",
        "-n < 0",
        "ok",
        "[a b] IN ('blue', \"red\")",
        "a.n NOT IN (1, 2)",
        "p.subject LIKE 'it''s _00!%' ESCAPE '!'",
        "missing IS NULL AND n IS NOT NULL",
        "missing = 1 OR ok",
        "NOT (missing = 1 AND FALSE)",
        "h.priority = 4"
      })
  void selects(String sql) {
    assertThat(SqlParser.parse(sql).test(message)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n <> 7",
        "n > 'a'",
        "missing = 1",
        "NOT missing = 1",
        "n / 0 = 1",
        "p.subject NOT LIKE '%100%'",
        "[a b] LIKE 'r.d'",
        "n"
      })
  void passesOver(String sql) {
    assertThat(SqlParser.parse(sql).test(message)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "n =",
        "(n = 1",
        "n = 1 and ok",
        "p.colour = 1",
        "n LIKE 1",
        "'open",
        "n = 99999999999999999999"
      })
  void refuses(String sql) {
    assertThat(SqlParser.parse(sql)).isNull();
  }

  @Test
  void refusesAnExpressionOfTooManyTokens() {
    assertThat(SqlParser.parse("(".repeat(100) + "ok" + ")".repeat(100))).isNull();
  }

  @Test
  void likeAgreesWithARegularExpression() {
    Random random = new Random(1);
    for (int i = 0; i < 5_000; i++) {
      String text = randomText(random, "ab");
      String pattern = randomText(random, "ab_%%");
      assertThat(SqlParser.parse("'" + text + "' LIKE '" + pattern + "'").test(message))
          .as("%s LIKE %s", text, pattern)
          .isEqualTo(text.matches(pattern.replace("_", ".").replace("%", ".*")));
    }
  }

  @Test
  void likeSearchesForPartsOfUpTo256Characters() {
    String part = "a_".repeat(127) + "ab";
    String many = "a".repeat(1_000);
    assertThat(SqlParser.parse("'" + many + "bc' LIKE '%" + part + "%'").test(message)).isTrue();
    assertThat(SqlParser.parse("'" + many + "c' LIKE '%" + part + "%'").test(message)).isFalse();
    assertThat(SqlParser.parse("'" + many + "' LIKE '" + many + "%'").test(message)).isTrue();
    assertThat(SqlParser.parse("n LIKE '%" + part + "c%'")).isNull();
  }

  private static String randomText(Random random, String letters) {
    return random
        .ints(random.nextInt(8), 0, letters.length())
        .mapToObj(i -> letters.substring(i, i + 1))
        .collect(Collectors.joining());
  }
}
