package dev.warren.federation.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientCredentialsTest {
  private static final String CLIENT = "client_id=dc1&client_secret=s%26cret";

  @Test
  void aUriKeepsItsClientAndShowsNoSecret() {
    BrokerUri uri =
        BrokerUri.parse(
            "amqps://dc2/mdm?token_endpoint=https://sso.example/token&scope=a%20b&" + CLIENT);
    assertThat(uri.client())
        .isEqualTo(
            new ClientCredentials(
                WebhookUrl.parse("https://sso.example/token"), "dc1", "s&cret", "a b", null, null));
    assertThat(uri.inVhost("other").client()).isEqualTo(uri.client());
    assertThat(uri.hasSecret()).isTrue();
    assertThat(uri + " " + uri.client()).doesNotContain("cret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      amqp://dc2?                                          | needs 'token_endpoint'
      amqp://dc2?token_endpoint=http://169.254.1.1/t&      | 'token_endpoint' is a link-local address
      amqp://dc2?token_endpoint=file:///t&                 | 'token_endpoint' must be like https://
      amqp://dc2?token_endpoint=http://a:b%40sso/t&        | without a user and password
      amqp://a:b@dc2?token_endpoint=http://sso/t&          | without a password
      amqp://?token_endpoint=http://sso/t&                 | a URI with a host
      """)
  void aWrongUriIsRefused(String start, String reason) {
    assertThatThrownBy(() -> BrokerUri.parse(start + CLIENT)).hasMessageContaining(reason);
  }
}
