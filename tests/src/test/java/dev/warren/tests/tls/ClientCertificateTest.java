package dev.warren.tests.tls;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.amqp.impl.AmqpEnvironmentBuilder;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.WarrenOnly;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WarrenOnly
class ClientCertificateTest extends OverTls {
  private static final String PAYROLL = "CN=payroll,O=Example";

  @BeforeEach
  void offerExternal() {
    warren.withSettings("auth_mechanisms.1 = EXTERNAL", "auth_mechanisms.2 = PLAIN");
  }

  @Test
  void logsInTheSubjectOfATrustedCertificateAndNobodyElse() throws Exception {
    warren
        .withSettings(
            "ssl_options.verify = verify_peer",
            "ssl_options.depth = 1",
            "default_user = " + PAYROLL)
        .start();
    Identity intermediate = root.intermediate("CN=One");

    assertLogsIn(root.issue(PAYROLL), PAYROLL);
    assertLogsIn(intermediate.issue(PAYROLL), PAYROLL);

    assertLoginRefused(root.issue("CN=nobody"));
    assertHandshakeFails(null);
    assertHandshakeFails(root.issueExpired(PAYROLL));
    assertHandshakeFails(Identity.root("CN=Root").issue(PAYROLL));
    assertHandshakeFails(root.issue("CN=no authority").issue(PAYROLL));
    assertHandshakeFails(intermediate.intermediate("CN=Two").issue(PAYROLL));
    try (var plain = new RawClient(warren.broker())) {
      assertThat(plain.greet().getMechanisms()).hasToString("PLAIN");
    }
  }

  @Test
  void anOptionalCertificateLeavesPasswordsOpen() throws Exception {
    warren
        .withSettings(
            "ssl_options.verify = verify_peer",
            "ssl_options.fail_if_no_peer_cert = false",
            "ssl_cert_login_from = common_name")
        .start();

    assertLogsIn(root.issue("CN=guest,O=Example"), "guest");
    assertLoginRefused(null);
    try (var clients = new AmqpEnvironmentBuilder().build();
        var overAmqp10 =
            clients
                .connectionBuilder()
                .host("127.0.0.1")
                .port(port)
                .saslMechanism("EXTERNAL")
                .tls()
                .sslContext(context(root.issue("CN=guest")))
                .connection()
                .build()) {
      assertThat(overAmqp10.management().queue("by-certificate").declare().name())
          .isEqualTo("by-certificate");
    }
    try (Connection byPassword = client(null).newConnection()) {
      assertThat(byPassword.isOpen()).isTrue();
      assertThat(warren.api().read("/api/connections").findValuesAsText("ssl_protocol"))
          .containsOnly("tlsv1.3");
      warren.api().get("/api/health/checks/certificate-expiration/0/days").expect(200);
      warren.api().get("/api/health/checks/certificate-expiration/100/years").expect(503);
      assertThat(warren.metrics().get("/metrics").text())
          .contains("warren_certificate_expiry_timestamp_seconds{");
    }
  }

  @Test
  void aRenewedAuthorityReplacesTheOldOneEvenForResumedSessions() throws Exception {
    warren
        .withSettings(
            "ssl_options.verify = verify_peer",
            "ssl_cert_login_from = subject_alternative_name",
            "ssl_cert_login_san_type = dns",
            "ssl_cert_login_san_index = 1",
            "default_user = second.example")
        .start();
    ConnectionFactory resuming = externalClient(root.issue(PAYROLL));
    resuming.newConnection().close();

    Identity newRoot = Identity.root("CN=New root");
    Files.writeString(caFile, newRoot.certificatePem());

    Identity renewed = newRoot.issue(PAYROLL);
    eventually().ignoreExceptions().untilAsserted(() -> assertLogsIn(renewed, "second.example"));
    assertThatIOException().isThrownBy(resuming::newConnection);
  }

  @Test
  void anUnverifiedCertificateLogsNobodyIn() throws Exception {
    warren.withSettings("ssl_cert_login_from = common_name").start();

    assertLoginRefused(root.issue("CN=guest"));
  }

  /** The broker takes a {@code user_id} only if it is that of the connection. */
  private void assertLogsIn(Identity identity, String user) throws Exception {
    try (Connection connection = externalClient(identity).newConnection()) {
      Channel channel = connection.createChannel();
      String queue = channel.queueDeclare().getQueue();
      var properties = new AMQP.BasicProperties.Builder().userId(user).build();
      Messages.publish(channel, "", queue, properties, "signed");
      assertThat(Messages.drain(channel, queue)).containsExactly("signed");
    }
  }

  private void assertLoginRefused(@Nullable Identity identity) throws Exception {
    assertThatThrownBy(externalClient(identity)::newConnection)
        .isInstanceOf(AuthenticationFailureException.class);
  }

  private void assertHandshakeFails(@Nullable Identity identity) throws Exception {
    long before = failedHandshakes();
    assertThatIOException().isThrownBy(externalClient(identity)::newConnection);
    eventually(() -> assertThat(failedHandshakes()).isGreaterThan(before));
  }

  private long failedHandshakes() throws Exception {
    return warren.output().lines().filter(line -> line.contains("TLS handshake failed")).count();
  }
}
