package dev.warren.cli.api;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class JsonTest {
  @Test
  void anErrorGivesItsPlaceAndNoText() {
    assertThatThrownBy(() -> Json.parse("the schema", "{\"a\": \"secret\",\n}"))
        .hasMessage("the schema is not valid JSON at line 2, column 1");
  }

  @Test
  void aRepeatedKeyDoesNotSilentlyReplaceTheFirst() {
    assertThatThrownBy(() -> Json.parse("the schema", "{\"required\": [],\n\"required\": []}"))
        .hasMessageStartingWith("the schema repeats a key at line 2");
  }
}
