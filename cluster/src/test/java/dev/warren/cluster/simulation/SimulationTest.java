package dev.warren.cluster.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Runs whole clusters from seeds. {@code -Dsimulation.seeds=5000} runs that many, from {@code
 * -Dsimulation.first}, on {@code -Dsimulation.nodes}.
 */
class SimulationTest {
  private static final int QUICK_SEEDS = 20;
  private static final int USUAL_SEEDS = 200;

  private static final Path MEMORY = Path.of("/dev/shm");
  private static final long NEEDED_BYTES = 512 << 20;

  @Test
  void keepsItsPromisesUnderFaults() {
    run(0, QUICK_SEEDS);
  }

  @Test
  @Tag("slow")
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void keepsThemOnManyMoreSeeds() {
    run(
        Long.getLong("simulation.first", QUICK_SEEDS),
        Integer.getInteger("simulation.seeds", USUAL_SEEDS - QUICK_SEEDS));
  }

  private static void run(long first, int seeds) {
    long confirmed =
        LongStream.range(first, first + seeds).parallel().map(SimulationTest::confirmedWith).sum();
    System.out.printf("Simulated %d seeds, with %d confirmed messages%n", seeds, confirmed);
  }

  private static long confirmedWith(long seed) {
    try {
      return Simulation.run(
              seed, Integer.getInteger("simulation.nodes", seed % 10 == 4 ? 5 : 3), newDirectory())
          .confirmed();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void oneSeedGivesOneTrace() throws IOException {
    for (long seed = 0; seed < 3; seed++) {
      assertThat(Simulation.run(seed, 3, newDirectory()))
          .isEqualTo(Simulation.run(seed, 3, newDirectory()));
    }
  }

  static Path newDirectory() throws IOException {
    return Files.isWritable(MEMORY) && MEMORY.toFile().getUsableSpace() > NEEDED_BYTES
        ? Files.createTempDirectory(MEMORY, "warren-simulation")
        : Files.createTempDirectory("warren-simulation");
  }
}
