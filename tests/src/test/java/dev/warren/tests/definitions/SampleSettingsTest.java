package dev.warren.tests.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

@WarrenOnly
class SampleSettingsTest {
  /** The other nodes, fixed ports, and certificates that the sample does not include. */
  private static final String LEFT_OUT = "(cluster_formation|listeners|ssl_options)\\..*";

  @Test
  void aProductionRabbitMqsSettingsStartANode(WarrenProcess warren) throws Exception {
    Files.readAllLines(Samples.file("rabbitmq.conf")).stream()
        .filter(line -> !line.matches(LEFT_OUT))
        .forEach(warren::withSettings);

    warren
        .withSettings("definitions.local.path = " + Samples.file("definitions-3.13.json"))
        .start();

    try (Connection admin = Samples.connect(warren, "admin", "mdm")) {
      assertThat(admin.getChannelMax()).isEqualTo(512);
      assertThat(admin.getServerProperties().get("cluster_name")).hasToString("dc1");
      assertThat(admin.createChannel().messageCount("wan.hr.employee")).isZero();
    }
  }
}
