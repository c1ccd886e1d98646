package dev.warren.management.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.contract.Contract;
import dev.warren.broker.contract.ContractDefinition;
import dev.warren.broker.contract.ContractHistory;
import dev.warren.broker.json.Document;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import java.util.List;

/** A new value for a contract, compared with its history. Every way to set a contract makes one. */
public final class ContractRevision {
  /** The key, beside a contract's {@code value}, that accepts a breaking change. */
  public static final String FORCE = "force";

  private final Parameter parameter;
  private final ContractHistory history;
  private final List<String> breaking;

  public ContractRevision(Topology live, Parameter parameter) {
    VirtualHost vhost = live.vhost(parameter.vhost());
    this.parameter = parameter;
    this.history =
        vhost == null ? ContractHistory.NONE : vhost.contracts().history(parameter.name());
    this.breaking = history.breakingChanges(ContractDefinition.read(parameter.json()));
  }

  /** Marks every contract of a definitions file as forced. */
  public static void forceAll(Document definitions) {
    for (JsonNode entry : definitions.root().path(Section.PARAMETERS.key())) {
      if (entry instanceof ObjectNode parameter
          && entry.path("component").asText().equals(Contract.COMPONENT)) {
        parameter.put(FORCE, true);
      }
    }
  }

  /** Names what it would refuse that was allowed. */
  public List<String> breaking() {
    return breaking;
  }

  /** Says why it is refused unless forced. */
  public String objection() {
    return "contract '%s' could refuse messages that it has allowed: %s. To set it anyway, add --force, or \"force\": true beside \"value\""
        .formatted(parameter.name(), String.join("; ", breaking));
  }

  /** Returns the change that records it, which must follow that of the parameter. */
  public Change toHistory(String user) {
    return new Change.PutContractHistory(
        parameter.vhost(),
        parameter.name(),
        history.with(parameter.json(), System.currentTimeMillis(), user, breaking));
  }
}
