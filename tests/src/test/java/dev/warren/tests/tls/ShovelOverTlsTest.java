package dev.warren.tests.tls;

import static dev.warren.tests.shovels.TestShovel.LOCAL;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.shovels.TestShovel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.Test;

@WarrenOnly
class ShovelOverTlsTest extends OverTls {
  private static final String KEYS =
      "'src-uri': '%s', 'src-queue': 'a', 'dest-queue': 'b', 'dest-uri': 'amqps://127.0.0.1:%s?%s'";

  @Test
  void verifiesChainAndNameAndLogsInWithACertificate() throws Exception {
    warren
        .withSettings(
            "ssl_options.verify = verify_peer",
            "ssl_options.fail_if_no_peer_cert = false",
            "auth_mechanisms.1 = PLAIN",
            "auth_mechanisms.2 = EXTERNAL",
            "ssl_cert_login_from = common_name")
        .start();
    var shovel = new TestShovel(warren.api(), "tls");
    String trusting = "cacertfile=" + caFile;

    shovel.define(KEYS, LOCAL, port, "").awaitError("retrying", "certification path");
    shovel.define(KEYS, LOCAL, port, trusting + "&server_name_indication=other.invalid");
    shovel.awaitError("retrying", "other.invalid");
    shovel
        .define(KEYS, LOCAL, port, trusting + ".missing")
        .awaitError("retrying", "does not exist");
    shovel.define(KEYS, LOCAL, port, "cacerts=none").awaitError("retrying", "cacerts must be");
    String inline = Base64.getEncoder().encodeToString(root.certificate().getEncoded());
    shovel.define(KEYS, LOCAL, port, "cacerts=" + Api.encode(inline)).await("state", "running");
    shovel.define(KEYS, LOCAL, port, "verify=verify_none").await("state", "running");

    Identity guest = root.issue("CN=guest");
    Path both = caFile.resolveSibling("guest.pem");
    Files.writeString(both, guest.certificatePem() + guest.keyPem());
    shovel.define(KEYS, LOCAL, port, trusting + "&auth_mechanism=external");
    shovel.awaitError("retrying", "127.0.0.1");
    shovel.define(KEYS, LOCAL, port, trusting + "&auth_mechanism=external&certfile=" + both);
    try (Connection connection = warren.connect()) {
      var channel = connection.createChannel();
      Messages.send(channel, "a", "over TLS");
      Messages.awaitReady(channel, "b", 1);

      shovel.define(
          "'src-uri': 'amqp://', 'src-queue': 'b', 'dest-protocol': 'amqp10', 'dest-address': '/queues/c', 'dest-uri': 'amqps://127.0.0.1:%s?%s&sasl=external&certfile=%s'",
          port, trusting, both);
      Waiting.eventually(
          () ->
              assertThat(warren.api().get("/api/queues/%2F/c").text()).contains("\"messages\":1"));
    }
  }

  @Test
  void takesWhatItsUriLacksFromTheSettings() throws Exception {
    warren
        .withSettings(
            "amqp_client.ssl_options.cacertfile = " + caFile,
            "amqp_client.ssl_options.sni = other.invalid")
        .start();
    var shovel = new TestShovel(warren.api(), "tls");

    shovel.define(KEYS, LOCAL, port, "").awaitError("retrying", "other.invalid");
    shovel
        .define(KEYS, LOCAL, port, "server_name_indication=first.example")
        .await("state", "running");
  }
}
