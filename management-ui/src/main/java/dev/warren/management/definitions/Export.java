package dev.warren.management.definitions;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.policy.Policy;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.broker.topology.VirtualHost;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes the topology as a definitions file, with password hashes and the passwords in URIs.
 * Entries are sorted, so that two exports can be compared as text.
 */
public final class Export {
  /** RabbitMQ takes definitions that name no version for those of a very old one. */
  private static final String STANDS_IN_FOR = "4.2.0";

  private final Map<Section, List<ObjectNode>> sections = new EnumMap<>(Section.class);

  private Export() {}

  public static ObjectNode all(Topology topology) {
    Export export = new Export();
    topology.users().forEach(user -> export.add(Section.USERS, UserJson.write(user)));
    topology.vhosts().forEach(export::add);
    topology.parameters().forEach(export::add);
    return export.document(header("cluster"), false);
  }

  /**
   * Exports one virtual host. The entries do not name it, so that they can be imported into any.
   */
  public static ObjectNode vhost(Topology topology, VirtualHost vhost) {
    Export export = new Export();
    export.add(vhost);
    topology.parameters().stream()
        .filter(parameter -> parameter.vhost().equals(vhost.name()))
        .forEach(export::add);
    ObjectNode header = header("single_virtual_host").put("original_vhost_name", vhost.name());
    header.setAll(VhostJson.write(vhost.definition()).retain("description", "metadata"));
    return export.document(header, true);
  }

  /** Exports single declarations, which need not make a whole topology. */
  public static ObjectNode of(List<Change> declarations) {
    Export export = new Export();
    declarations.forEach(export::add);
    return export.document(header("cluster"), false);
  }

  private void add(Change change) {
    if (change instanceof Change.PutUser put) {
      add(Section.USERS, UserJson.write(put.user()));
    } else if (change instanceof Change.PutVhost put) {
      add(put.vhost());
    } else if (change instanceof Change.PutPermission put) {
      add(Section.PERMISSIONS, PermissionJson.write(put.permission()));
    } else if (change instanceof Change.PutTopicPermission put) {
      add(Section.TOPIC_PERMISSIONS, PermissionJson.write(put.permission()));
    } else if (change instanceof Change.PutPolicy put) {
      add(put.policy());
    } else if (change instanceof Change.PutParameter put) {
      add(put.parameter());
    } else if (change instanceof Change.AddExchange add) {
      add(Section.EXCHANGES, TopologyJson.write(add.exchange()));
    } else if (change instanceof Change.AddQueue add) {
      add(Section.QUEUES, TopologyJson.write(add.queue()));
    } else if (change instanceof Change.AddBinding add) {
      add(Section.BINDINGS, TopologyJson.write(add.binding()));
    }
  }

  private static ObjectNode header(String format) {
    return TableJson.NODES
        .objectNode()
        .put("rabbit_version", STANDS_IN_FOR)
        .put("rabbitmq_version", STANDS_IN_FOR)
        .put("product_name", "Warren")
        .put("rabbitmq_definition_format", format);
  }

  private void add(Parameter parameter) {
    if (!parameter.vhost().equals(Parameter.GLOBAL)) {
      add(Section.PARAMETERS, ParameterJson.write(parameter));
    } else if (parameter.isGlobal() && !ParameterJson.LOCAL.contains(parameter.name())) {
      add(Section.GLOBAL_PARAMETERS, ParameterJson.write(parameter));
    }
  }

  private void add(VhostDefinition vhost) {
    add(Section.VHOSTS, VhostJson.write(vhost));
    if (!vhost.limits().isEmpty()) {
      add(
          Section.PARAMETERS,
          ParameterJson.write(
              vhost.name(), ParameterJson.VHOST_LIMITS, "limits", TableJson.write(vhost.limits())));
    }
  }

  private void add(VirtualHost vhost) {
    add(vhost.definition());
    vhost.permissions().all().forEach(p -> add(Section.PERMISSIONS, PermissionJson.write(p)));
    vhost
        .permissions()
        .allTopics()
        .forEach(p -> add(Section.TOPIC_PERMISSIONS, PermissionJson.write(p)));

    vhost.policies().all().forEach(this::add);
    vhost.queues().stream()
        .filter(Export::isPortable)
        .forEach(queue -> add(Section.QUEUES, TopologyJson.write(queue.definition())));
    vhost.exchanges().forEach(exchange -> add(vhost, exchange));
  }

  private void add(Policy policy) {
    ObjectNode entry = PolicyJson.write(policy);
    if (policy.operator()) {
      entry.remove(List.of("vhost", "name"));
      add(
          Section.PARAMETERS,
          ParameterJson.write(policy.vhost(), ParameterJson.OPERATOR_POLICY, policy.name(), entry));
    } else {
      add(Section.POLICIES, entry);
    }
  }

  private void add(VirtualHost vhost, Exchange exchange) {
    if (!VirtualHost.isBuiltIn(exchange.name())) {
      add(Section.EXCHANGES, TopologyJson.write(exchange.definition()));
    }
    exchange.bindings().stream()
        .filter(binding -> !binding.toQueue() || isPortable(vhost.queue(binding.destination())))
        .forEach(binding -> add(Section.BINDINGS, TopologyJson.write(binding)));
  }

  /** No import can make an exclusive queue, or one with a reserved name. */
  private static boolean isPortable(@Nullable Queue queue) {
    return queue != null
        && queue.definition().owner() == null
        && !queue.name().startsWith(Import.RESERVED_PREFIX);
  }

  private void add(Section section, ObjectNode entry) {
    sections.computeIfAbsent(section, key -> new ArrayList<>()).add(entry);
  }

  private ObjectNode document(ObjectNode header, boolean ofOneVhost) {
    for (Section section : Section.values()) {
      if (section.inVhost || !ofOneVhost) {
        Map<String, ObjectNode> sorted = new TreeMap<>();
        for (ObjectNode entry : sections.getOrDefault(section, List.of())) {
          if (ofOneVhost) {
            entry.remove("vhost");
          }
          sorted.put(entry.path("vhost").asText() + '\0' + entry, entry);
        }
        header.putArray(section.key()).addAll(sorted.values());
      }
    }
    return header;
  }
}
