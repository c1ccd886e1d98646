package dev.warren.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.warren.queues.Sample;
import dev.warren.queues.SimulatedDisk.Flaw;
import dev.warren.queues.message.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PowerLossTest {
  @TempDir Path directory;

  @RepeatedTest(8)
  void promisesHoldOverManyCrashes(RepetitionInfo seed) throws IOException {
    Random random = new Random(seed.getCurrentRepetition());
    try (SimulatedNode node = new SimulatedNode(directory, SimulatedNode.SMALL)) {
      CrashSimulation simulation =
          new CrashSimulation(node, random, () -> Sample.SMALLEST + random.nextInt(1_500), 80);
      for (int crash = 0; crash < 6; crash++) {
        simulation.workCrashAndAudit(600);
      }
      assertThat(simulation.confirmed).isPositive();
    }
  }

  @Test
  void promisesHoldForLargeBodies() throws IOException {
    Random random = new Random(1);
    try (SimulatedNode node = new SimulatedNode(directory, SimulatedNode.ROOMY)) {
      CrashSimulation simulation =
          new CrashSimulation(
              node, random, () -> Sample.SMALLEST + random.nextInt(3 * Message.CHUNK_BYTES), 2);
      for (int crash = 0; crash < 4; crash++) {
        simulation.workCrashAndAudit(200);
      }
      assertThat(simulation.confirmed).isPositive();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FORGETS_SEGMENTS", "FORGETS_DIRECTORIES"})
  void theSimulationCatchesADiskThatDoesNotSync(Flaw flaw) throws IOException {
    List<Throwable> findings = new ArrayList<>();
    for (int seed = 0; seed < 30; seed++) {
      Path home = directory.resolve("seed-" + seed);
      try (SimulatedNode node = new SimulatedNode(home, SimulatedNode.SMALL, flaw)) {
        CrashSimulation simulation = new CrashSimulation(node, new Random(seed), () -> 100, 10);
        findings.add(catchThrowable(() -> simulation.workCrashAndAudit(400)));
      }
    }
    assertThat(findings).anySatisfy(found -> assertThat(found).hasMessageContaining("[lost]"));
  }
}
