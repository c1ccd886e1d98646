package dev.warren.tests.tls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Slapd;
import dev.warren.tests.harness.WarrenOnly;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@WarrenOnly
class LdapOverTlsTest extends OverTls {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void passesOverAServerWhoseCertificateHasAnotherName(boolean startTls, @TempDir Path directory)
      throws Exception {
    // GnuTLS cannot read the JDK's form of an EC key.
    install(root.issue("CN=server", "RSA"));
    try (Slapd slapd =
        new Slapd(
            directory,
            "TLSCertificateFile " + certFile,
            "TLSCertificateKeyFile " + keyFile,
            "security tls=1")) {
      warren
          .withSettings(slapd.brokerSettings())
          .withSettings(
              "auth_ldap.servers.1 = localhost",
              "auth_ldap.servers.2 = 127.0.0.1",
              "auth_ldap.port = " + (startTls ? slapd.port : slapd.tlsPort),
              startTls ? "auth_ldap.use_starttls = true" : "auth_ldap.use_ssl = true",
              "auth_ldap.ssl_options.cacertfile = " + caFile,
              "auth_ldap.queries.tags = [{management, {constant, true}}]")
          .start();

      warren.api().as("alice", "secret").get("/api/whoami").expect(200);
      assertThat(warren.output())
          .contains("turned to 127.0.0.1, after localhost: Hostname verification failed");
    }
  }
}
