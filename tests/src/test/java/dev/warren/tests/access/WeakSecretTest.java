package dev.warren.tests.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import org.junit.jupiter.api.Test;

@WarrenOnly
class WeakSecretTest {
  @Test
  void noClusterIsFoundedWithOneButOneThatExistsRunsAndGrows(
      WarrenProcess first, WarrenProcess second) throws Exception {
    String n1 = "cluster.nodes.n1 = 127.0.0.1:" + WarrenProcess.freePort();
    String n2 = "cluster.nodes.n2 = 127.0.0.1:" + WarrenProcess.freePort();
    first.withSettings("node.name = n1", n1, "cluster.secret = hunter2");
    assertThat(first.launch().awaitExit()).isEqualTo(1);
    assertThat(first.output())
        .contains("a new one is refused", "openssl rand")
        .doesNotContain("hunter2");

    first.withSettings("cluster.secret = long-enough-and-not-in-any-list").start().terminate();
    first.withSettings("cluster.secret = hunter2").start();
    second.withSettings("node.name = n2", n1, n2, "cluster.secret = hunter2").start();

    assertThat(second.api().read("/api/nodes")).hasSize(2);
  }
}
