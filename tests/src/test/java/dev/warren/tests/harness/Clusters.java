package dev.warren.tests.harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Makes clusters for a test class, and ends them: after each test, or after all if it was made for
 * all. A failed test shows what the nodes printed.
 */
public final class Clusters implements AfterEachCallback, AfterAllCallback {
  private final List<WarrenCluster> forOneTest = new ArrayList<>();
  private final List<WarrenCluster> forAllTests = new ArrayList<>();

  public WarrenCluster of(int size) throws IOException {
    return keep(forOneTest, size);
  }

  public WarrenCluster sharedOf(int size) throws IOException {
    return keep(forAllTests, size);
  }

  private static WarrenCluster keep(List<WarrenCluster> list, int size) throws IOException {
    WarrenCluster cluster = WarrenCluster.of(size);
    list.add(cluster);
    return cluster;
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    if (context.getExecutionException().isPresent()) {
      for (WarrenCluster cluster :
          Stream.concat(forOneTest.stream(), forAllTests.stream()).toList()) {
        cluster.printEveryOutput();
      }
    }
    end(forOneTest);
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    if (context.getExecutionException().isPresent()) {
      for (WarrenCluster cluster : forAllTests) {
        cluster.printEveryOutput();
      }
    }
    end(forAllTests);
  }

  private static void end(List<WarrenCluster> clusters) throws IOException {
    for (WarrenCluster cluster : clusters) {
      cluster.close();
    }
    clusters.clear();
  }
}
