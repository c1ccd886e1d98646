package dev.warren.broker.definitions;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.NamePattern;
import dev.warren.broker.contract.Contract;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A shovel, a federation upstream or set of upstreams, or a global parameter. */
public final class ParameterJson {
  /** The global parameter that holds a digest of the files last imported at a start. */
  public static final String IMPORTED_DIGEST = "imported_definition_hash_value";

  public static final String CLUSTER_NAME = "cluster_name";

  /** The component of the sites that a virtual host dials. */
  public static final String MESH_PEER = "mesh-peer";

  /** The global parameter that overrides the setting {@code mesh.exchanges}. */
  public static final String MESH_EXCHANGES = "mesh-exchanges";

  /** What {@link #isSiteName} asks for. */
  public static final String SITE_NAME = "1 to 200 bytes long, with no control characters";

  /** Global parameters that describe one installation, and do not travel to another. */
  static final Set<String> LOCAL = Set.of(IMPORTED_DIGEST, "internal_cluster_id");

  // Definitions list these two among the parameters; the topology keeps them elsewhere.
  static final String VHOST_LIMITS = "vhost-limits";
  static final String OPERATOR_POLICY = "operator_policy";

  /** The author of a cluster's name until a user puts their own name to it. */
  private static final String IMPORTED = "\0import";

  private ParameterJson() {}

  public static Parameter read(String vhost, String component, String name, Fields entry) {
    JsonNode value = entry.required("value");
    switch (component) {
      case ShovelJson.COMPONENT -> ShovelJson.read(entry.object("value"));
      case Upstream.COMPONENT -> Upstream.read(vhost, name, entry.object("value"));
      case WebhookSpec.COMPONENT -> WebhookSpec.read(entry.object("value"));
      case Upstream.SET_COMPONENT -> Upstream.checkSet(value);
      case Contract.COMPONENT -> ContractJson.check(value);
      case MESH_PEER -> {
        BrokerUri.readAll(entry.object("value"), "uri");
        if (!isSiteName(name)) {
          throw Fields.mustBe("name", SITE_NAME);
        }
      }
      default ->
          throw Fields.mustBe(
              "component",
              "shovel, federation-upstream, federation-upstream-set, mesh-peer, webhook, contract, vhost-limits or operator_policy");
    }
    return new Parameter(vhost, component, Fields.checkName("name", name), value.toString());
  }

  public static boolean isSiteName(String name) {
    return !name.isEmpty()
        && name.getBytes(StandardCharsets.UTF_8).length <= 200
        && name.chars().noneMatch(Character::isISOControl);
  }

  public static boolean isPattern(String text) {
    return !text.isEmpty() && NamePattern.isValid(text);
  }

  public static Parameter readGlobal(String name, Fields entry) {
    if (name.equals(MESH_EXCHANGES) && !isPattern(entry.text("value"))) {
      throw Fields.mustBe("value", "a regular expression, such as ^masterdata");
    }
    return new Parameter(
        Parameter.GLOBAL,
        "",
        Fields.checkName("name", name),
        entry.required("value").toString(),
        name.equals(CLUSTER_NAME) ? IMPORTED : Parameter.OPERATOR);
  }

  /**
   * The first there is of: the name that a user has set, that of the settings, an imported one, and
   * the one that this site was given at its first start.
   *
   * @param configured empty if the settings have none
   */
  public static String clusterName(Topology topology, String configured) {
    Parameter given = topology.parameter(Parameter.GLOBAL, "", CLUSTER_NAME);
    String name = textOf(given);
    if (given != null
        && !name.isEmpty()
        && (configured.isEmpty() || !given.author().equals(IMPORTED))) {
      return name;
    }
    return configured.isEmpty()
        ? textOf(topology.parameter(Parameter.GLOBAL, Parameter.IDENTITY, CLUSTER_NAME))
        : configured;
  }

  private static String textOf(@Nullable Parameter parameter) {
    JsonNode value = parameter == null ? null : write(parameter).path("value");
    return value != null && value.isTextual() ? value.textValue() : "";
  }

  /** With any passwords that its URIs hold. */
  public static ObjectNode write(Parameter parameter) {
    JsonNode value;
    try {
      value = Document.JSON.readTree(parameter.json());
    } catch (JsonProcessingException e) {
      // Without the cause, which quotes the value.
      throw new IllegalStateException(parameter + " is not JSON");
    }
    ObjectNode entry = write(parameter.vhost(), parameter.component(), parameter.name(), value);
    return parameter.vhost().equals(Parameter.GLOBAL) ? entry.retain("name", "value") : entry;
  }

  static ObjectNode write(String vhost, String component, String name, JsonNode value) {
    return TableJson.NODES
        .objectNode()
        .put("vhost", vhost)
        .put("component", component)
        .put("name", name)
        .set("value", value);
  }
}
