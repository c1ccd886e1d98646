package dev.warren.broker.contract;

import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.routing.ExchangeType;
import dev.warren.routing.Router;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The contracts of one virtual host. One thread changes them; any may read. */
public final class Contracts {
  private final Map<String, Contract> byName = new ConcurrentHashMap<>();
  private final Map<String, Router<Contract>> byExchange = new ConcurrentHashMap<>();

  private final Map<String, ContractHistory> histories = new ConcurrentHashMap<>();

  public boolean isEmpty() {
    return byExchange.isEmpty();
  }

  public @Nullable Contract named(String name) {
    return byName.get(name);
  }

  public ContractHistory history(String name) {
    return histories.getOrDefault(name, ContractHistory.NONE);
  }

  /** Replaces a contract's history, unless that does not end with the version in force. */
  public void setHistory(String name, ContractHistory history) {
    Contract contract = byName.get(name);
    if (contract != null && history.endsWith(contract.definition())) {
      histories.put(name, history);
    }
  }

  public Collection<Contract> all() {
    return Collections.unmodifiableCollection(byName.values());
  }

  public List<ContractCounts> counts(String vhost) {
    return byName.values().stream().map(contract -> contract.counts(vhost)).toList();
  }

  /**
   * Adds or replaces a contract. The new one is bound before the old is unbound, so no message
   * slips through.
   */
  public void put(String name, String json) {
    ContractDefinition definition = ContractDefinition.read(json);
    Contract replaced = byName.get(name);
    if (replaced != null && replaced.definition().equals(definition)) {
      return;
    }
    Contract contract = new Contract(name, definition, replaced);
    contract.prepare();
    histories.put(name, history(name).with(json, 0, "", List.of()));
    byName.put(name, contract);
    byExchange
        .computeIfAbsent(
            definition.exchange(), first -> ExchangeType.TOPIC.newRouter(FieldTable.EMPTY))
        .bind(definition.routingKey(), FieldTable.EMPTY, contract);
    unbind(replaced);
  }

  public void remove(String name) {
    unbind(byName.remove(name));
    histories.remove(name);
  }

  private void unbind(@Nullable Contract gone) {
    if (gone == null) {
      return;
    }
    String exchange = gone.definition().exchange();
    Objects.requireNonNull(byExchange.get(exchange))
        .unbind(gone.definition().routingKey(), FieldTable.EMPTY, gone);
    if (all().stream().noneMatch(other -> other.definition().exchange().equals(exchange))) {
      byExchange.remove(exchange);
    }
  }

  /**
   * Returns the contracts that any of these keys matches at any of these exchanges, in order of
   * name.
   */
  public List<Contract> over(List<String> exchanges, List<String> keys, PropertiesView properties) {
    Map<String, Contract> found = new TreeMap<>();
    for (String exchange : exchanges) {
      Router<Contract> router = byExchange.get(exchange);
      if (router == null) {
        continue;
      }
      for (String key : keys) {
        // The parked queue is exempt: what a shovel parks there has no subscriber to protect.
        if (!exchange.isEmpty() || !key.equals(QueueDefinition.PARKED_QUEUE)) {
          router.route(key, properties, contract -> found.put(contract.name(), contract));
        }
      }
    }
    return List.copyOf(found.values());
  }
}
