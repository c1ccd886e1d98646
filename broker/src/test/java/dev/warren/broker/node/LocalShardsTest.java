package dev.warren.broker.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.queues.definition.QueueDefinition;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalShardsTest {
  @Test
  void idleQueuesGoToTheShardsSixteenAtATime(@TempDir Path directory) {
    LocalShards shards = new LocalShards(directory, "", 3, Throwable::printStackTrace);
    List<String> placed =
        IntStream.range(0, 50)
            .mapToObj(
                i ->
                    QueueDefinition.builtIn(
                        "/", "q" + i, QueueDefinition.Role.ORDINARY, true, null))
            .map(queue -> shards.place(queue).shard())
            .toList();
    assertThat(placed.subList(0, 16)).containsOnly("0");
    assertThat(placed.subList(16, 32)).containsOnly("1");
    assertThat(placed.subList(32, 48)).containsOnly("2");
    assertThat(placed.subList(48, 50)).containsOnly("0");
  }
}
