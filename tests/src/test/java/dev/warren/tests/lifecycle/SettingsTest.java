package dev.warren.tests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.util.Collections;
import org.junit.jupiter.api.Test;

@WarrenOnly
class SettingsTest {
  /** A line number that no message would hold by chance. */
  private static final int LINE = 73;

  @Test
  void aMistypedKeyNamesFileLineAndNearestKey(WarrenProcess warren) throws Exception {
    assertThat(complaintAbout(warren, "hartbeat = 30")).contains("hartbeat", "heartbeat");
  }

  @Test
  void aMistypedValueNamesFileLineAndKey(WarrenProcess warren) throws Exception {
    assertThat(complaintAbout(warren, "heartbeat = soon")).contains("heartbeat", "soon");
  }

  @Test
  void settingsTakeEffectAndIdleOnesAreListedOnce(WarrenProcess warren) throws Exception {
    warren
        .withSettings(
            "# saved on Windows\r",
            "\r",
            "  heartbeat=17  \r",
            "channel_max = 64",
            "connection_max = 1",
            "max_message_size = 1000",
            "distribution.listener.interface = 127.0.0.1")
        .start();

    try (Connection connection = warren.connect()) {
      assertThat(connection.getHeartbeat()).isEqualTo(17);
      assertThat(connection.getChannelMax()).isEqualTo(64);
      assertThatThrownBy(warren::connect)
          .hasStackTraceContaining(
              "NOT_ALLOWED - connection refused: node connection limit (1) is reached");
      assertThat(
              Refusal.provoke(
                  connection.createChannel(), ch -> ch.basicPublish("", "", null, new byte[1001])))
          .isEqualTo(
              Refusal.ofChannel(
                  406,
                  "PRECONDITION_FAILED - message size 1001 is larger than configured max size 1000"));
    }
    try (Connection next = warren.connect()) {
      assertThat(next.isOpen()).isTrue();
    }
    assertThat(warren.output()).containsOnlyOnce("distribution.listener.interface");
  }

  private static String complaintAbout(WarrenProcess warren, String setting) throws IOException {
    // The listener is on line 1.
    warren.withSettings(Collections.nCopies(LINE - 2, "# a comment").toArray(String[]::new));

    assertThat(warren.withSettings(setting).launch().awaitExit()).isNotZero();

    assertThat(warren.output())
        .contains(warren.settingsFile().getFileName().toString())
        .containsPattern("\\b" + LINE + "\\b")
        .doesNotContain("\tat ");
    return warren.output();
  }
}
