package dev.warren.cluster.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs {@link TwoSites}. {@code -Dsites.seeds=500} runs that many, from {@code -Dsites.first}. */
class TwoSitesTest {
  static LongStream seeds() {
    long first = Long.getLong("sites.first", 0);
    return LongStream.range(first, first + Long.getLong("sites.seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aStandbyHasAllThatItClaimedThroughFaultsAtBothSites(long seed) throws IOException {
    assertThat(TwoSites.run(seed, SimulationTest.newDirectory())).isNotNegative();
  }
}
