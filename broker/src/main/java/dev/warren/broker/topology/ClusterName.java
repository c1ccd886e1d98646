package dev.warren.broker.topology;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** Works out the name of this site, which RabbitMQ calls the cluster's name. */
public final class ClusterName {
  /** The global parameter that holds it. */
  public static final String PARAMETER = "cluster_name";

  /** The author recorded for a name that was imported with definitions, until a user sets one. */
  public static final String IMPORTED = "\0import";

  private ClusterName() {}

  /**
   * Returns the first that exists of: the name that a user has set, that of the settings, an
   * imported one, and the one that this site was given at its first start.
   *
   * @param configured empty if the settings have none
   */
  public static String of(Topology topology, String configured) {
    Parameter given = topology.parameter(Parameter.GLOBAL, "", PARAMETER);
    String name = textOf(given);
    if (given != null
        && !name.isEmpty()
        && (configured.isEmpty() || !given.author().equals(IMPORTED))) {
      return name;
    }
    return configured.isEmpty()
        ? textOf(topology.parameter(Parameter.GLOBAL, Parameter.IDENTITY, PARAMETER))
        : configured;
  }

  private static String textOf(@Nullable Parameter parameter) {
    JsonNode value = parameter == null ? null : parameter.value();
    return value != null && value.isTextual() ? value.textValue() : "";
  }
}
