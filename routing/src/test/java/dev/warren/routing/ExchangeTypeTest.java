package dev.warren.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExchangeTypeTest {
  @ParameterizedTest
  @CsvSource({
    "direct, DIRECT, true",
    "fanout, FANOUT, true",
    "topic, TOPIC, true",
    "headers, HEADERS, false",
    "x-consistent-hash, CONSISTENT_HASH, true"
  })
  void isFoundByItsWireName(String name, ExchangeType type, boolean keyOnly) {
    assertThat(ExchangeType.named(name)).isEqualTo(type);
    assertThat(type.newRouter(FieldTable.EMPTY).dependsOnKeyOnly()).isEqualTo(keyOnly);
  }

  @Test
  void namesAreCaseSensitive() {
    assertThat(ExchangeType.named("Direct")).isNull();
  }
}
