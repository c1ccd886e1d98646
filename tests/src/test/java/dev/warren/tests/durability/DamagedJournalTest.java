package dev.warren.tests.durability;

import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@WarrenOnly
class DamagedJournalTest {
  private static final String VICTIM = "the body that the disk will damage";

  private record Damage(Path file, int position) {}

  /** Later syncs prove that the damage is no torn tail. */
  @Test
  void damageBehindLaterConfirmsIsReportedAfterACrash(WarrenProcess warren) throws Exception {
    fillQueue(warren, "before", VICTIM, "after", "long after");
    Stop.SIGKILL.stop(warren);

    assertDamageIsReportedAndNeverServed(warren);
  }

  /** Only the seal proves that the damage is no torn tail. */
  @Test
  void damageInTheLastMessageIsReportedAfterACleanStop(WarrenProcess warren) throws Exception {
    fillQueue(warren, "before", VICTIM);
    Stop.SIGTERM.stop(warren);

    assertDamageIsReportedAndNeverServed(warren);
  }

  private static void fillQueue(WarrenProcess warren, String... bodies) throws Exception {
    try (Connection connection = warren.start().connect()) {
      Channel channel = connection.createChannel();
      QueueType.CLASSIC.declare(channel, "orders");
      for (String body : bodies) {
        send(channel, "orders", body);
      }
    }
  }

  private static void assertDamageIsReportedAndNeverServed(WarrenProcess warren) throws Exception {
    Damage damage = flipAByteOfTheVictim(warren.dataDirectory());
    byte[] asFound = Files.readAllBytes(damage.file());

    if (warren.launch().awaitPortOrExit()) {
      assertThat(consumeUntilClosed(warren)).isSubsetOf("before");
    }

    assertThat(warren.awaitExit()).isNotZero();
    assertThat(warren.output())
        .contains(warren.dataDirectory().relativize(damage.file()).toString());
    Matcher position = Pattern.compile("(?:position|offset|byte) (\\d+)").matcher(warren.output());
    assertThat(position.find()).as("a position is reported").isTrue();
    assertThat(Long.parseLong(position.group(1)))
        .as("start of the damaged record")
        .isBetween(damage.position() - 4096L, (long) damage.position());
    assertThat(Arrays.mismatch(Files.readAllBytes(damage.file()), asFound))
        .as("first byte that the broker changed")
        .isEqualTo(-1);
  }

  private static List<String> consumeUntilClosed(WarrenProcess warren) throws Exception {
    var served = new CopyOnWriteArrayList<String>();
    try {
      Channel channel = warren.connect().createChannel();
      channel.basicConsume(
          "orders", false, (tag, delivery) -> served.add(text(delivery.getBody())), tag -> {});
      eventually().alias("the broker stops at the damage").until(() -> !channel.isOpen());
    } catch (IOException | ShutdownSignalException stoppedAlready) {
      // The broker may reach the damage, and stop, before it answers.
    }
    return served;
  }

  private static Damage flipAByteOfTheVictim(Path dataDirectory) throws IOException {
    List<Path> journalFiles;
    try (Stream<Path> paths = Files.walk(dataDirectory)) {
      journalFiles = paths.filter(path -> path.toString().endsWith(".cq4")).toList();
    }
    for (Path file : journalFiles) {
      int start = Files.readString(file, ISO_8859_1).indexOf(VICTIM);
      if (start >= 0) {
        int middle = VICTIM.length() / 2;
        try (var journal = new RandomAccessFile(file.toFile(), "rw")) {
          journal.seek((long) start + middle);
          journal.write(VICTIM.charAt(middle) ^ 1);
        }
        return new Damage(file, start + middle);
      }
    }
    throw new AssertionError("The confirmed body is in none of " + journalFiles);
  }
}
