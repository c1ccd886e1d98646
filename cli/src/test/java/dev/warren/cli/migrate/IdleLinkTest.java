package dev.warren.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IdleLinkTest {
  private static final JsonNode RUNNING = json("{'status': 'running'}");
  private static final JsonNode FREE = json("{'name': 'a', 'messages_unconfirmed': 0}");

  private static JsonNode json(String text) {
    return Json.parse("the row", text.replace('\'', '"'));
  }

  @ParameterizedTest
  @CsvSource({"10, 41000", "1, 14000", "0, 191000"})
  void mustOutlastADeadLine(int heartbeatSeconds, long neededMs) {
    IdleLink link = new IdleLink(heartbeatSeconds);

    assertThat(link.isProven(0, RUNNING, FREE)).isFalse();
    assertThat(link.isProven(neededMs - 1, RUNNING, FREE)).isFalse();
    assertThat(link.isProven(neededMs, RUNNING, FREE)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'name': 'b', 'messages_unconfirmed': 0}",
        "{'name': 'a', 'messages_unconfirmed': 0, 'message_stats': {'publish': 1}}"
      })
  void aMessageOrANewChannelBeginsTheWaitAgain(String changed) {
    IdleLink link = new IdleLink(10);
    link.isProven(0, RUNNING, FREE);

    assertThat(link.isProven(41_000, RUNNING, json(changed))).isFalse();
    assertThat(link.isProven(82_000, RUNNING, json(changed))).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {'status': 'running'}                             | {'messages_unconfirmed': 5}
          {'status': 'running'}                             | {}
          {'status': 'error'}                               | {'messages_unconfirmed': 0}
          {'state': 'running', 'blocked_status': 'blocked'} | {'messages_unconfirmed': 0}
          {}                                                | {'messages_unconfirmed': 0}
          """)
  void aLinkThatCannotBeSeenToBeFreeIsNeverIdle(String status, String channel) {
    IdleLink link = new IdleLink(10);
    link.isProven(0, json(status), json(channel));

    assertThat(link.isProven(3_600_000, json(status), json(channel))).isFalse();
  }
}
