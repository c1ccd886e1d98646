package dev.warren.launcher.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Document;
import dev.warren.broker.topology.NodeRules;
import dev.warren.broker.topology.Topology;
import dev.warren.management.definitions.Import;
import dev.warren.queues.definition.QueueType;
import java.util.List;

/** Checks the input as definitions. They give a plan, or an error that names their file. */
public final class DefinitionsFuzzer {
  private DefinitionsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    try {
      Import.check(
          new Topology(),
          NodeRules.of(QueueType.CLASSIC),
          List.of(Document.parse("in.json", input)));
    } catch (DefinitionException refusal) {
      assertThat(refusal).hasMessageStartingWith("in.json:");
    }
  }
}
