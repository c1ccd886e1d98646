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

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'dest-address': '/queues/%zz'                                | two hexadecimal digits
          'dest-address': '/topic/a'                                   | for a URI without a host
          'dest-address': 'q', 'dest-uri': 'amqp://b?sasl=gssapi'      | plain, external or anon
          'dest-address': 'q', 'dest-uri': 'amqp://b/v?hostname=vhost:w' | different virtual hosts
          'dest-address': 'q', 'dest-properties': {'subjet': 's'}      | 'subjet' is not a known key
          'dest-address': 'q', 'dest-message-annotations': {'a': 1}    | beginning with x-
          'dest-address': 'q', 'dest-application-properties': {'a': []} | texts, numbers and booleans
          'dest-address': 'q', 'src-address': 'q'                      | needs the 'src-protocol' amqp10
          """)
  void aWrongAmqp10EndIsRefused(String keys, String reason) {
    assertThatThrownBy(
            () -> TestParameters.shovel("'src-queue': 'a', 'dest-protocol': 'amqp10', " + keys))
        .hasMessageContaining(reason);
  }
}
