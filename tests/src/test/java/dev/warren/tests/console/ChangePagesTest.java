package dev.warren.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Contracts that change, and backups. */
@WarrenOnly
class ChangePagesTest extends ConsoleTest {
  @Test
  void aContractIsTriedForcedAndRolledBack() throws Exception {
    String route = "/api/parameters/contract/console/changing";
    channel.queueDeclare("records", true, false, false, Map.of("x-queue-type", "stream"));
    channel.basicPublish("", "records", null, Messages.bytes("{}"));
    channel.waitForConfirmsOrDie();
    api.put(route, "{\"value\":{\"exchange\":\"changing\",\"schema\":{}}}").expect(201);

    browser
        .open("contracts?q=changing")
        .click("Edit")
        .type("schema", "{\"required\": [\"id\"]}")
        .type("stream", "records");
    browser.click("Try on the stream").shows("dialog", "1 of 1 record would be refused");
    browser.click("Save").shows("dialog", "could refuse messages", "$.id is now required");
    browser
        .tick("force")
        .submit()
        .click("History")
        .shows("dialog", "$.id is now required")
        .submit();
    assertThat(api.read("/api/contracts/console/changing").path("version").asInt()).isEqualTo(3);
    api.delete(route).expect(204);
  }

  @Test
  void aBackupIsFetchedWhole() {
    browser.open("backup").click("Download a backup").shows("main [role=status]", "as of");
    Waiting.eventually(
        () ->
            assertThat(
                    browser.run(
                        "const bar = document.querySelector('progress'); return bar.value === bar.max"))
                .isEqualTo(true));
  }
}
