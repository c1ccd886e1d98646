package dev.warren.launcher.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.access.PasswordRule;
import dev.warren.server.tls.Revocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HardeningKeysTest extends OnFiles {
  private static final String VERIFYING =
      """
      listeners.ssl.1 = 5671
      ssl_options.certfile = c.pem
      ssl_options.cacertfile = ca.pem
      ssl_options.verify = verify_peer""";

  @Test
  void revocationNeedsASourceAndNamesWhatItLacks() throws IOException {
    assertThat(error(VERIFYING, "ssl_options.crl_check = peer"))
        .contains("ssl_options.crl_sources.1");
    assertThat(error("ssl_options.crl_sources.0 = dir"))
        .endsWith("needs ssl_options.crl_sources.0.path");
    assertThat(error("ssl_options.crl_sources.0.timeout = 1"))
        .endsWith("needs ssl_options.crl_sources.0 = http");
  }

  @Test
  void revocationIsReadFromErlangTerms(@TempDir Path beside) throws IOException {
    Files.writeString(
        beside.resolve("advanced.config"),
        """
        [{rabbit, [{ssl_options, [{crl_check, best_effort},
          {crl_cache, {ssl_crl_cache, {internal, [{http, 700}, {dir, "/crls"}]}}}]}]}].
        """);
    Settings settings =
        Settings.read(Files.writeString(beside.resolve("w.conf"), VERIFYING), Map.of());

    assertThat(settings.listeners().tls().orElseThrow().revocation())
        .isEqualTo(
            new Revocation(
                Revocation.Mode.BEST_EFFORT, List.of(Path.of("/crls")), Duration.ofMillis(700)));
  }

  @Test
  void httpsForMetricsReplacesPlainHttpAndStaysOnLoopback() throws IOException {
    Prometheus metrics = read("prometheus.ssl.certfile = c.pem").prometheus();

    assertThat(metrics.tcp()).isEmpty();
    assertThat(metrics.https().orElseThrow().address().getPort()).isEqualTo(15691);
    assertThat(metrics.https().orElseThrow().address().getAddress().isLoopbackAddress()).isTrue();
  }

  @Test
  void everyPasswordRuleThatIsSetHolds() throws IOException {
    PasswordRule rule =
        read(
                "credential_validator.min_length = 4",
                "credential_validator.regexp = ^(?=.*[[:digit:]])")
            .rules()
            .passwordRule();

    assertThat(rule.objectionTo("äö1")).isEqualTo("minimum required password length is 4");
    assertThat(rule.objectionTo("abcd")).contains("regular expression");
    assertThat(rule.objectionTo("abc1")).isNull();
    String backend = "credential_validator.validation_backend = rabbit_credential_validator_";
    assertThat(read(backend + "min_password_length").rules().passwordRule().minLength())
        .isEqualTo(5);
    assertThat(error(backend + "password_regexp")).endsWith("needs credential_validator.regexp");
    assertThat(error(backend + "min_password_length", "default_users.ops.password = abc"))
        .contains("default_users.ops.password is refused")
        .doesNotContain("abc");
  }
}
