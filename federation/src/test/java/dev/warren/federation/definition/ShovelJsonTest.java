package dev.warren.federation.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShovelJsonTest {
  @ParameterizedTest
  @CsvSource({
    "on-confirm, ON_CONFIRM, hold, HOLD",
    "on-publish, ON_PUBLISH, park, PARK",
    "no-ack, NO_ACK, drop, DROP"
  })
  void storedWordsKeepTheirMeaning(
      String ackWord, AckMode ackMode, String unroutableWord, Unroutable unroutable) {
    ShovelSpec spec =
        TestParameters.shovel(
            "'src-queue': 'q', 'ack-mode': '%s', 'on-unroutable': '%s'"
                .formatted(ackWord, unroutableWord));

    assertThat(spec.ackMode()).isEqualTo(ackMode);
    assertThat(spec.onUnroutable()).isEqualTo(unroutable);
  }

  @Test
  void anUnknownWordIsRefusedWithTheChoices() {
    assertThatThrownBy(() -> TestParameters.shovel("'src-queue': 'q', 'ack-mode': 'never'"))
        .hasMessageContaining("one of on-confirm, on-publish, no-ack");
  }
}
