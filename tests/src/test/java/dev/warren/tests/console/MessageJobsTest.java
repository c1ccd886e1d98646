package dev.warren.tests.console;

import static dev.warren.tests.harness.Messages.drain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.openqa.selenium.By.cssSelector;

import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

/** A job acts on the messages that its question named, and on no others. */
@WarrenOnly
class MessageJobsTest extends ConsoleTest {
  private static final By SEARCH = cssSelector(".filter");
  private static final String BODIES = ".preview button";

  @Test
  void theQuestionCountsEveryPageAndLaterArrivalsAreLeftAlone() throws Exception {
    declare("counted", "keep");
    for (int i = 0; i < 30; i++) {
      channel.basicPublish("", "counted", null, "{\"name\":\"Zo\\u00eb\"}".getBytes(UTF_8));
    }
    channel.waitForConfirmsOrDie();
    browser
        .open("queues/console/counted/messages")
        .type(SEARCH, "zoë")
        .shows(".found", "body", "Zoë");
    browser
        .click("Delete")
        .shows("dialog", "30 of the 31 messages in counted", "{\"name\":\"Zoë\"}", "and 25 more");
    declare("counted", "Zoë, later");
    browser.submit().shows(".gauge", "30 done");
    assertThat(drain(channel, "counted")).containsExactly("keep", "Zoë, later");
  }

  @Test
  void ticksOutliveASearchAndAReload() throws Exception {
    declare("ticked", "ada", "bob", "cy");
    browser.open("queues/console/ticked/messages").counts(BODIES, 3).press("j", "x");
    browser
        .type(SEARCH, "bob")
        .counts(BODIES, 1)
        .shows(".selection", "1 selected message, 1 not on this page");
    browser.click("Refresh").reload().shows(".selection", "1 selected message");
    browser.click("Delete").shows("dialog .examples", "ada").submit().shows(".gauge", "1 done");
    assertThat(drain(channel, "ticked")).containsExactly("bob", "cy");
  }

  @Test
  void aTickedMessageThatHasLeftDoesNotTurnIntoAll() throws Exception {
    declare("left", "ada", "bob");
    browser.open("queues/console/left/messages").counts(BODIES, 2).press("j", "x");
    channel.basicGet("left", true);
    browser.click("Refresh").counts(BODIES, 1).click("Delete");
    browser
        .shows("dialog", "0 of the 1 message", "1 of the selected has left")
        .counts("dialog .primary:disabled", 1);
    browser.click("Cancel").click("Clear the selection").shows(".selection", "With all messages");
  }

  @Test
  void aJobThatSkipsSaysHowManyAndWhy() throws Exception {
    declare("crowd", "1", "2", "3");
    channel.queueDeclare("small", true, false, false, Map.of("x-max-length", 1));
    browser.open("queues/console/crowd/messages").click("Move").type("to", "small").submit();
    browser.shows(ROWS, "partly done", "1 done", "2 skipped: ", "room");
    assertThat(drain(channel, "small")).containsExactly("1");
    assertThat(drain(channel, "crowd")).containsExactly("2", "3");
  }

  @Test
  void aDelayedMessageIsFoundAndCancelled() throws Exception {
    channel.exchangeDeclare(
        "later", "x-delayed-message", true, false, Map.of("x-delayed-type", "direct"));
    var inAnHour = Messages.PERSISTENT.builder().headers(Map.of("x-delay", 3_600_000)).build();
    Messages.publish(channel, "later", "", inAnHour, "ada");
    Messages.publish(channel, "later", "", inAnHour, "bob");

    browser.open("exchanges/console/later").counts(BODIES, 2).type(SEARCH, "bob").counts(BODIES, 1);
    browser.click("Delete").shows("dialog .examples", "bob").submit().shows(".gauge", "1 done");

    assertThat(api.read("/api/exchanges/console/later/messages").findValuesAsText("payload"))
        .containsExactly("ada");
  }

  @Test
  void aQueuesArgumentsAreChangedInPlace() throws Exception {
    declare("limited", "1", "2", "3");

    browser.open("queues/console/limited").click("Change arguments");
    browser.type("settings-key-0", "x-max-length").type("settings-value-0", "1").submit();

    holds("limited", 1);
  }
}
