package dev.warren.broker.shard;

import static dev.warren.broker.shard.SimulatedNode.AWAY;
import static dev.warren.broker.shard.SimulatedNode.HOME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.shard.StreamClient.Item;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.StreamReadSpec.Start;
import dev.warren.queues.state.KeyHash;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamModelTest {
  private static final long AGE_MS = 10_000;

  @TempDir Path directory;

  private static FieldTable.Builder keyed() {
    return FieldTable.builder().put("x-queue-type", "stream").put("x-key-header", "id");
  }

  private static Item item(String key, String body) {
    return new Item(0, key, body);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void keepsWhatAListWouldThroughRetentionErasuresAndPowerCuts(long seed) throws IOException {
    var random = new Random(seed);
    try (var node = new SimulatedNode(directory, SimulatedNode.SMALL)) {
      var client =
          new StreamClient(node, node.declare("s", HOME, keyed().put("x-max-age", "10s").build()));
      List<Item> model = new ArrayList<>();
      long next = 0;
      for (int round = 0; round < 30; round++) {
        List<Item> batch = new ArrayList<>();
        for (int i = random.nextInt(1_500); i >= 0; i--, next++) {
          // Some keys change all the time and some seldom, which leaves pages nearly empty.
          String key = "k" + random.nextInt(random.nextInt(20) == 0 ? 2_000 : 20);
          batch.add(new Item(next, key, random.nextInt(20) == 0 ? "" : "<" + key + ">" + next));
        }
        client.publish(batch);
        model.addAll(batch);
        switch (random.nextInt(5)) {
          case 0 -> {
            node.idleFor(AGE_MS + 5_000);
            model = current(model);
          }
          case 1 -> {
            node.cutPower(random);
            node.start();
          }
          case 2 -> {
            String key = "k" + random.nextInt(20);
            long number = client.erase(HOME, key).number();
            model.removeIf(item -> item.key().equals(key));
            node.idleFor(AGE_MS + 5_000);
            model = current(model);
            assertThat(node.scrubbed(HOME).upTo()).isEqualTo(number);
            assertThat(node.anyFileHas("<" + key + ">")).as("bytes of %s", key).isFalse();
          }
          case 3 -> {
            node.stop();
            node.start();
          }
          default -> {}
        }
        assertThat(client.read(Start.SNAPSHOT)).isEqualTo(current(model));
        // A power cut can undo a sweep, and the clock stands still until the next.
        assertThat(current(client.read(Start.OFFSET))).isEqualTo(current(model));
        assertThat(client.inspect().keys()).isEqualTo(current(model).size());
        assertThat(client.inspect().next()).isEqualTo(next);
      }
      node.idleFor(AGE_MS + 5_000);
      assertThat(client.read(Start.OFFSET)).isEqualTo(current(model));
    }
  }

  private static List<Item> current(List<Item> items) {
    Map<String, Item> newest = new HashMap<>();
    items.forEach(item -> newest.put(item.key(), item));
    return newest.values().stream()
        .filter(item -> !item.body().isEmpty())
        .sorted(Comparator.comparingLong(Item::offset))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  @Test
  void aStreamOfOneBusyKeyGivesItsDiskBack() throws IOException {
    try (var node = new SimulatedNode(directory, SimulatedNode.SMALL)) {
      var client =
          new StreamClient(
              node, node.declare("s", HOME, keyed().put("x-max-length-bytes", 200_000).build()));
      for (int round = 0; round < 100; round++) {
        List<Item> batch = new ArrayList<>(Collections.nCopies(1_000, item("busy", "x")));
        batch.add(item("rare" + round, "y"));
        client.publish(batch);
      }
      node.idleFor(30_000);

      assertThat(client.read(Start.SNAPSHOT)).hasSize(101);
      assertThat(node.segments(HOME)).as("of about 40 that were written").hasSizeLessThan(5);
    }
  }

  @Test
  void anErasureFindsLargeBodiesAndWhatPassedThroughAnotherShardAndOutlivesACrash()
      throws IOException {
    try (var node = new SimulatedNode(directory, SimulatedNode.ROOMY)) {
      var client = new StreamClient(node, node.declare("s", HOME, keyed().build()));
      List<Item> items =
          List.of(
              item("gone", "secret".repeat(2_000_000)),
              item("kept", "public".repeat(200_000)),
              item("gone", "secret"));
      client.ask(
          AWAY,
          new Request.Publish(
              1, client.batch(items), List.of(), true, new Request.Numbering(7, 0, 0, true)));
      assertThat(node.scrubbed(AWAY).tagged()).isTrue();

      assertThat(client.erase(HOME, "gone").records()).isEqualTo(2);
      client.erase(AWAY, "gone");
      assertThat(node.anyFileHas("secret")).as("before the checkpoint").isTrue();
      node.kill();
      node.start();
      node.idleFor(5_000);

      assertThat(node.anyFileHas("secret")).isFalse();
      assertThat(client.read(Start.OFFSET))
          .containsExactly(new Item(1, "kept", "public".repeat(200_000)));
    }
  }

  @Test
  void aShardPassesOnWhatIsOnItsWayBeforeItErases() throws IOException {
    try (var node = new SimulatedNode(directory, SimulatedNode.SMALL)) {
      QueueDefinition stream = node.declare("s", HOME, keyed().build());
      var client = new StreamClient(node, stream);
      var answers = new ArrayList<Event>();
      node.port(AWAY)
          .send(
              answers::addAll,
              List.of(
                  new Request.Publish(
                      1,
                      client.batch(List.of(item("gone", "secret"))),
                      List.of(),
                      true,
                      new Request.Numbering(7, 0, 0, true)),
                  new Request.Erase(2, stream.id(), KeyHash.of(stream.id(), Octets.of("gone")))));
      for (int turn = 0; turn < 5; turn++) {
        node.step(AWAY);
        node.sync(AWAY);
      }
      assertThat(answers)
          .as("while the stream's shard stands still")
          .singleElement()
          .isInstanceOf(Event.Receipt.class);

      node.runUntilQuiet();
      assertThat(client.erase(HOME, "gone").records()).isEqualTo(1);
      node.idleFor(5_000);
      assertThat(node.anyFileHas("secret")).isFalse();
    }
  }

  @Test
  void anIdIsRememberedForItsWindowExactly() throws IOException {
    try (var node = new SimulatedNode(directory, SimulatedNode.SMALL)) {
      var client =
          new StreamClient(
              node, node.declare("s", HOME, keyed().put("x-dedup-window", 60_000).build()));
      client.publish(List.of(item("a", "first"), item("a", "same batch")));
      node.idleFor(30_000);
      client.publish(List.of(item("b", "first")));
      node.cutPower(new Random(1));
      node.start();
      node.idleFor(29_999);
      client.publish(List.of(item("a", "just within")));
      node.stop();
      node.start();
      node.idleFor(1);
      client.publish(List.of(item("a", "just beyond"), item("b", "within")));

      assertThat(client.read(Start.OFFSET))
          .extracting(Item::body)
          .containsExactly("first", "first", "just beyond");
      assertThat(node.drops.get(DropReason.DUPLICATE)).isEqualTo(3);
    }
  }
}
