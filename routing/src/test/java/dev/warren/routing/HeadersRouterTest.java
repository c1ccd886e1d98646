package dev.warren.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expectations are RabbitMQ 4.2.5's answers. */
class HeadersRouterTest {
  private final Router<Queue> router = ExchangeType.HEADERS.newRouter(FieldTable.EMPTY);

  @Test
  void valuesMatchWithinTheirKindOnly() {
    List<List<FieldValue>> kinds =
        List.of(
            List.of(new FieldValue.Int8((byte) 1), new FieldValue.Int32(1), FieldValue.of(1)),
            List.of(new FieldValue.Float32(1), new FieldValue.Float64(1)),
            List.of(FieldValue.of("1"), new FieldValue.Binary(Octets.of("1"))),
            List.of(new FieldValue.Float32(0.1f)),
            List.of(new FieldValue.Float64(0.1)),
            List.of(FieldValue.of(true)),
            List.of(new FieldValue.Decimal(0, 1)),
            List.of(new FieldValue.Array(List.of(new FieldValue.Int32(1)))),
            List.of(new FieldValue.Array(List.of(new FieldValue.Int8((byte) 1)))));
    kinds.stream()
        .flatMap(List::stream)
        .forEach(
            value ->
                router.bind("", FieldTable.EMPTY.with("h", value), new Queue(value.toString())));
    for (List<FieldValue> kind : kinds) {
      for (FieldValue value : kind) {
        assertThat(Routes.of(router, "", FieldTable.EMPTY.with("h", value)))
            .containsExactlyInAnyOrderElementsOf(
                kind.stream().map(each -> new Queue(each.toString())).toList());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "all, true, true",
    "any, false, false",
    "all-with-x, true, false",
    "any-with-x, false, false"
  })
  void aMessageWithoutHeaders(String mode, boolean meetsNoCondition, boolean meetsXCondition) {
    FieldTable arguments = FieldTable.builder().put("x-match", mode).build();
    router.bind("", arguments, Queue.number(1));
    router.bind("", arguments.with("x-a", FieldValue.of(1)), Queue.number(2));
    assertThat(Routes.of(router, "").contains(Queue.number(1))).isEqualTo(meetsNoCondition);
    assertThat(Routes.of(router, "").contains(Queue.number(2))).isEqualTo(meetsXCondition);
  }

  @Test
  void refusesAnUnknownMode() {
    Map.of("foo", "<<\"foo\">>", "", "<<>>", "é", "<<\"é\"/utf8>>", "a\"b\n", "<<\"a\\\"b\\n\">>")
        .forEach(
            (mode, printed) ->
                assertRefused(
                    FieldValue.of(mode),
                    "value " + printed + "; expected all, any, all-with-x, or any-with-x"));
  }

  @Test
  void refusesAModeThatIsNotText() {
    FieldValue one = new FieldValue.Int32(1);
    Map.of(
            one,
            "signedint (value 1)",
            FieldValue.of(true),
            "bool (value true)",
            new FieldValue.None(),
            "void (value undefined)",
            new FieldValue.Float64(1.5),
            "double (value 1.5)",
            new FieldValue.Decimal(1, 5),
            "decimal (value {1,5})",
            new FieldValue.Binary(Octets.of("all")),
            "binary (value <<\"all\">>)",
            new FieldValue.Array(List.of(one, FieldValue.of("a"))),
            "array (value [{signedint,1},{longstr,<<\"a\">>}])",
            FieldValue.of(FieldTable.EMPTY.with("a", one)),
            "table (value [{<<\"a\">>,signedint,1}])")
        .forEach((mode, printed) -> assertRefused(mode, "type " + printed + "; expected longstr"));
  }

  private void assertRefused(FieldValue mode, String text) {
    assertThatThrownBy(() -> router.check("", FieldTable.EMPTY.with("x-match", mode)))
        .hasMessage("PRECONDITION_FAILED - Invalid x-match field " + text);
  }
}
