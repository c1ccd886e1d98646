package dev.warren.tests.tls;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.webhooks.MockEndpoint;
import dev.warren.tests.webhooks.TestWebhook;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WarrenOnly
class WebhookOverTlsTest extends BrokerTest {
  private static SSLContext serving(Identity identity) throws Exception {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(identity.keyManagers(), null, null);
    return context;
  }

  @Test
  void verifiesTheChainAndTheNameInTheUrl(Api api, @TempDir Path directory) throws Exception {
    Identity root = Identity.root("CN=Root");
    Path file = Files.writeString(directory.resolve("ca.pem"), root.certificatePem());
    String trusting = "'cacertfile': '" + file + "'";
    try (var endpoint = MockEndpoint.overTls(serving(root.issue("CN=server")));
        var hook = new TestWebhook(api, queue())) {
      // The certificate is for the address, and not for the name that leads to it.
      String byAddress = "https://127.0.0.1:" + endpoint.port();
      String byName = "https://localhost:" + endpoint.port();
      Messages.send(channel, hook.queue(), "a");

      hook.define(byAddress).link().awaitError("blocked", "certification path");
      hook.define(byName, trusting).link().awaitError("blocked", "localhost");
      hook.define(byAddress, trusting.replace("ca.pem", "none.pem"));
      hook.link().awaitError("retrying", "cacertfile");
      assertThat(endpoint.calls()).isEmpty();
      hook.define(byAddress, trusting);
      endpoint.await(1);

      hook.define(byName, "'verify': 'verify_none'");
      eventually(
          () -> assertThat(hook.link().status().at("/destination/uri").asText()).isEqualTo(byName));
      Messages.send(channel, hook.queue(), "b");
      assertThat(endpoint.await(2)).extracting(MockEndpoint.Call::body).containsExactly("a", "b");
    }
  }
}
