package dev.warren.federation.definition;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerUriTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "amqp://",
        "amqp://app@/v",
        "amqp://host",
        "amqps://a%40b:p%2F+%20%25@[::1]:5/a%2Fb?cacertfile=/c%20a&auth_mechanism=plain&auth_mechanism=external"
      })
  void itsTextWithSecretsLeadsToTheSameLogin(String text) {
    BrokerUri uri = BrokerUri.parse(text);

    assertThat(BrokerUri.parse(uri.withSecrets()))
        .usingRecursiveComparison()
        .ignoringFields("shown")
        .isEqualTo(uri);
  }
}
