package dev.warren.management.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.contract.Contract;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.topology.ClusterName;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.TrailParameter;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.MeshParameters;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.Upstream;
import dev.warren.federation.definition.WebhookSpec;
import java.util.Set;

/** Reads, checks and writes the JSON of a runtime parameter, such as a shovel or an upstream. */
public final class ParameterJson {
  /** The global parameter that holds a digest of the files last imported at a start. */
  static final String IMPORTED_DIGEST = "imported_definition_hash_value";

  /** Global parameters that describe one installation, and do not travel to another. */
  static final Set<String> LOCAL = Set.of(IMPORTED_DIGEST, "internal_cluster_id");

  // Definitions list these two among the parameters; the topology keeps them elsewhere.
  public static final String VHOST_LIMITS = "vhost-limits";
  public static final String OPERATOR_POLICY = "operator_policy";

  private ParameterJson() {}

  public static Parameter read(String vhost, String component, String name, Fields entry) {
    JsonNode value = entry.required("value");
    switch (component) {
      case ShovelJson.COMPONENT -> ShovelJson.read(entry.object("value"));
      case Upstream.COMPONENT -> Upstream.read(vhost, name, entry.object("value"));
      case WebhookSpec.COMPONENT -> WebhookSpec.read(entry.object("value"));
      case Upstream.SET_COMPONENT -> Upstream.checkSet(value);
      case Contract.COMPONENT -> ContractJson.check(value);
      case MeshParameters.MESH_PEER -> {
        BrokerUri.readAll(entry.object("value"), "uri");
        if (!MeshParameters.isSiteName(name)) {
          throw Fields.mustBe("name", MeshParameters.SITE_NAME);
        }
      }
      default ->
          throw Fields.mustBe(
              "component",
              "shovel, federation-upstream, federation-upstream-set, mesh-peer, webhook, contract, vhost-limits or operator_policy");
    }
    return new Parameter(vhost, component, Fields.checkName("name", name), value.toString());
  }

  public static Parameter readGlobal(String name, Fields entry) {
    if (name.equals(MeshParameters.MESH_EXCHANGES)
        && !MeshParameters.isPattern(entry.text("value"))) {
      throw Fields.mustBe("value", "a regular expression, such as ^masterdata");
    } else if (name.equals(TrailParameter.NAME)) {
      TrailParameter.read(entry.object("value"));
    }
    return new Parameter(
        Parameter.GLOBAL,
        "",
        Fields.checkName("name", name),
        entry.required("value").toString(),
        name.equals(ClusterName.PARAMETER) ? ClusterName.IMPORTED : Parameter.OPERATOR);
  }

  /** Writes a parameter with any passwords that its URIs hold. */
  public static ObjectNode write(Parameter parameter) {
    ObjectNode entry =
        write(parameter.vhost(), parameter.component(), parameter.name(), parameter.value());
    return parameter.vhost().equals(Parameter.GLOBAL) ? entry.retain("name", "value") : entry;
  }

  public static ObjectNode write(String vhost, String component, String name, JsonNode value) {
    return TableJson.NODES
        .objectNode()
        .put("vhost", vhost)
        .put("component", component)
        .put("name", name)
        .set("value", value);
  }
}
