package dev.warren.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.erasure.Erasing;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WarrenOnly
class ErasurePageTest {
  @Test
  void anEncryptedNodeCountsFirstAndShowsTheReceipt(WarrenProcess warren, @TempDir Path directory)
      throws Exception {
    Path key =
        Files.writeString(
            directory.resolve("key"),
            Base64.getEncoder().encodeToString(Messages.randomBytes(32, 1)));
    Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("r--------"));
    warren.withSettings("storage.encryption.key_file = " + key).start();
    try (Connection connection = warren.connect();
        Browser browser = new Browser(warren.api().base())) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("<b>payroll", true, false, false, null);
      Erasing.publish(channel, "", "<b>payroll", "a&b", "erased");
      Erasing.publish(channel, "", "<b>payroll", "c", "kept");
      browser
          .open("erasures")
          .signIn("guest", "guest")
          .click("Erase a key")
          .type("key", "a&b")
          .click("Count first");
      browser.shows("dialog", "1 message would be erased", "<b>payroll").submit();
      browser
          .shows("main", "Finished", "<b>payroll")
          .open("erasures")
          .shows("main", "guest", "done");
      assertThat(Messages.drain(channel, "<b>payroll")).containsExactly("kept");
      assertThat(warren.dataDirectory().resolve("shards/0/0000000001")).doesNotExist();
      assertThat(browser.faults()).isEmpty();
    }
  }
}
