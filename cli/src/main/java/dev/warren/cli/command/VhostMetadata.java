package dev.warren.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that describe a virtual host. */
public final class VhostMetadata {
  @Option(names = "--description", paramLabel = "TEXT", description = "What the vhost is for.")
  private @Nullable String description;

  @Option(names = "--tags", paramLabel = "A,B", description = "The vhost's tags.")
  private @Nullable String tags;

  @Option(
      names = "--default-queue-type",
      paramLabel = "TYPE",
      description = "The type of the vhost's queues, unless they name one.")
  private @Nullable String queueType;

  /** Returns only the options that were given. */
  public ObjectNode json() {
    return Json.object()
        .put("description", description)
        .put("tags", tags)
        .put("default_queue_type", queueType)
        .removeNulls();
  }
}
