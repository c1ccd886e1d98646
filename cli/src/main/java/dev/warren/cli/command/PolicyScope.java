package dev.warren.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a policy applies. */
public final class PolicyScope {
  @Option(
      names = "--priority",
      paramLabel = "N",
      description = "Of the policies that match, the highest applies (default: 0).")
  private int priority;

  @Option(
      names = "--apply-to",
      paramLabel = "KIND",
      description = "all, exchanges, queues, classic_queues, quorum_queues or streams.")
  private @Nullable String applyTo;

  public int priority() {
    return priority;
  }

  public ObjectNode policy(String pattern, String definition) {
    ObjectNode policy =
        Json.object().put("pattern", pattern).put("priority", priority).put("apply-to", applyTo);
    return policy.removeNulls().set("definition", Json.parseObject("the definition", definition));
  }
}
