package dev.warren.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.Map;
import org.junit.jupiter.api.Test;

@WarrenOnly
class TrailPageTest {
  @Test
  void aKeysEventsAreDrawnAndASilentSiteIsNamed(WarrenProcess warren) throws Exception {
    warren
        .withSettings(
            "cluster_name = hq",
            "mesh.exchanges = ^md",
            "mesh.peers.far.uri = amqp://127.0.0.1:" + WarrenProcess.freePort())
        .start()
        .api()
        .put(
            "/api/policies/%2F/trail",
            "{\"pattern\":\"\",\"definition\":{\"trail-header\":\"id\"}}");
    try (Connection connection = warren.connect();
        Browser browser = new Browser(warren.api().base())) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("<b>payroll", true, false, false, null);
      channel.basicPublish(
          "",
          "<b>payroll",
          Messages.PERSISTENT.builder().headers(Map.of("id", "a&b")).build(),
          new byte[0]);
      browser.open("trail").signIn("guest", "guest").type("trail-key", "a&b").click("Follow");
      browser
          .shows(".timeline", "guest at hq", "<b>payroll", "waiting")
          .shows("main", "far did not answer");
      channel.basicGet("<b>payroll", true);
      browser.reload().shows(".timeline", "acknowledged");
      assertThat(browser.faults()).isEmpty();
    }
  }
}
