package dev.warren.federation.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokenRequestTest {
  @Test
  void theLifetimeMayBeTextOrMissing() throws IOException {
    assertThat(TokenRequest.parse(200, "{\"access_token\": \"t\", \"expires_in\": \"90\"}"))
        .isEqualTo(new TokenRequest.Answer("t", Duration.ofSeconds(90)));
    assertThat(TokenRequest.parse(200, "{\"access_token\": \"t\"}").lifetime()).hasMinutes(1);
  }

  @Test
  void anErrorQuotesOnlyAStandardCode() {
    assertThatThrownBy(() -> TokenRequest.parse(401, "{\"error\": \"invalid_client\"}"))
        .hasMessage("the endpoint answered 401 invalid_client");
    assertThatThrownBy(() -> TokenRequest.parse(400, "{\"error\": \"s3cret\"}"))
        .hasMessage("the endpoint answered 400");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "<html>", "{\"access_token\": null}", "{\"access_token\": \"a\\r\\nb: c\"}"})
  void whatCannotGoIntoAHeaderIsNoToken(String body) {
    assertThatThrownBy(() -> TokenRequest.parse(200, body)).hasMessageContaining("no usable");
  }
}
