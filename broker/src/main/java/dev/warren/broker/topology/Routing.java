package dev.warren.broker.topology;

import dev.warren.broker.contract.Contract;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.PropertiesView;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Routes one message through a virtual host's exchanges, and collects each of its queues once. It
 * takes no lock.
 */
public final class Routing implements Consumer<BindingTarget> {
  private static final int SEARCHED_IN_A_LIST = 8;
  private static final String NO_HISTORY = "x-recent-history-no-store";

  private final VirtualHost vhost;
  private final List<String> keys;
  private final PropertiesView properties;
  private final List<Queue> queues = new ArrayList<>(2);
  private final List<Exchange> exchanges = new ArrayList<>(2);
  private final List<MeshPeer> peers;

  /** For each peer that wants the message, the exchanges at which it does. */
  private @Nullable Map<MeshPeer, List<String>> crossings;

  private @Nullable Set<BindingTarget> seen;
  private boolean matched;
  private boolean entersHistory;
  private boolean crossedBeforeDelay;
  private boolean dependsOnKeysOnly = true;

  private Routing(
      VirtualHost vhost, List<MeshPeer> peers, List<String> keys, PropertiesView properties) {
    this.peers = peers;
    this.vhost = vhost;
    this.keys = keys;
    this.properties = properties;
  }

  /**
   * Routes a message that a client has published here, to mesh peers too.
   *
   * @param keys its routing key, then those of its CC and BCC headers
   */
  public static Routing from(
      Exchange first, VirtualHost vhost, List<String> keys, PropertiesView properties) {
    Routing routing = new Routing(vhost, vhost.meshPeers(), keys, properties);
    routing.accept(first);
    return routing.passAll();
  }

  /** Routes a message that must stay at this site, from each of these exchanges. */
  public static Routing local(
      List<Exchange> first, VirtualHost vhost, List<String> keys, PropertiesView properties) {
    Routing routing = new Routing(vhost, List.of(), keys, properties);
    first.forEach(routing);
    return routing.passAll();
  }

  /** Routes a message that has just passed a binding to this queue or exchange, at this site. */
  public static Routing to(
      BindingTarget target, VirtualHost vhost, List<String> keys, PropertiesView properties) {
    Routing routing = new Routing(vhost, List.of(), keys, properties);
    routing.accept(target);
    return routing.passAll();
  }

  private Routing passAll() {
    for (int i = 0; i < exchanges.size(); i++) {
      pass(exchanges.get(i));
    }
    return this;
  }

  public List<Queue> queues() {
    return queues;
  }

  /** As {@link #queues}, without exchanges' histories. With none of these, it is unroutable. */
  public List<Queue> destinations() {
    return entersHistory ? queues.stream().filter(queue -> !queue.isHistory()).toList() : queues;
  }

  /** Returns the exchanges that the message passes, beginning with the first. */
  public List<Exchange> exchanges() {
    return exchanges;
  }

  /**
   * Returns the contracts that apply at any exchange that the message passes, under any of its
   * keys.
   */
  public List<Contract> contracts() {
    return vhost.contracts().isEmpty()
        ? List.of()
        : vhost.contracts().over(exchanges.stream().map(Exchange::name).toList(), keys, properties);
  }

  /** Returns the {@code trail-header} of the first exchange on its way that has one. */
  public @Nullable String trailHeader() {
    for (int i = 0; i < exchanges.size(); i++) {
      String header = exchanges.get(i).trailHeader;
      if (header != null) {
        return header;
      }
    }
    return null;
  }

  /** Whether any message with these keys goes the same way, until the topology changes. */
  public boolean dependsOnKeysOnly() {
    return dependsOnKeysOnly;
  }

  /**
   * Returns the notes to store with the message: the exchanges at which it enters each mesh peer,
   * unless its address names them.
   */
  public FieldTable notes() {
    if (crossings == null) {
      return FieldTable.EMPTY;
    }
    FieldTable bySite = FieldTable.EMPTY;
    for (Map.Entry<MeshPeer, List<String>> crossing : crossings.entrySet()) {
      List<String> names = crossing.getValue();
      if (names.size() > 1 || !names.get(0).equals(exchanges.get(0).name())) {
        bySite = bySite.with(crossing.getKey().site(), Notes.array(names));
      }
    }
    FieldTable notes =
        bySite.isEmpty() ? bySite : FieldTable.EMPTY.with(Notes.MESH, FieldValue.of(bySite));
    return crossedBeforeDelay ? notes.with(Notes.CROSSED, FieldValue.of(true)) : notes;
  }

  /** Returns whether any peer wants the message at this exchange. */
  private boolean offerToPeers(Exchange exchange) {
    boolean wanted = false;
    for (int i = 0; i < peers.size(); i++) {
      MeshPeer peer = peers.get(i);
      matched = false;
      for (MeshPeer.Filter filter : peer.filtersOf(exchange.name())) {
        dependsOnKeysOnly &= filter.router.dependsOnKeyOnly();
        for (String key : keys) {
          filter.router.route(key, properties, queue -> matched = true);
        }
      }
      if (matched) {
        wanted = true;
        add(peer.queue());
        crossings = crossings == null ? new HashMap<>(4) : crossings;
        crossings.computeIfAbsent(peer, first -> new ArrayList<>(1)).add(exchange.name());
      }
    }
    return wanted;
  }

  private void pass(Exchange exchange) {
    // A delayed message goes to mesh peers at once, and waits at each site.
    boolean wantedElsewhere = offerToPeers(exchange);
    Queue hidden = exchange.hiddenQueue;
    dependsOnKeysOnly &= exchange.router.dependsOnKeyOnly() && hidden == null;
    if (hidden != null && hidden.isHistory()) {
      if (!FieldValue.of(true).equals(properties.header(NO_HISTORY))) {
        add(hidden);
        entersHistory = true;
      }
    } else if (hidden != null && Message.delayMs(properties) > 0) {
      accept(hidden);
      crossedBeforeDelay |= wantedElsewhere;
      return;
    }
    matched = wantedElsewhere;
    if (exchange.name().isEmpty()) {
      for (String key : keys) {
        acceptIfPresent(vhost.queue(key));
      }
    } else {
      exchange.router.routeAll(keys, properties, this);
    }
    String alternate = exchange.alternate();
    if (!matched && alternate != null && !exchange.name().isEmpty()) {
      acceptIfPresent(vhost.exchange(alternate));
    }
  }

  private void acceptIfPresent(@Nullable BindingTarget target) {
    if (target != null) {
      accept(target);
    }
  }

  @Override
  public void accept(BindingTarget target) {
    if (!(target instanceof Queue queue && queue.isForMesh())) {
      matched = true;
      add(target);
    }
  }

  private void add(BindingTarget target) {
    if (seen == null && queues.size() + exchanges.size() > SEARCHED_IN_A_LIST) {
      seen = new HashSet<>(queues);
      seen.addAll(exchanges);
    }
    if (target instanceof Queue queue) {
      addOnce(queues, queue);
    } else {
      addOnce(exchanges, (Exchange) target);
    }
  }

  private <T extends BindingTarget> void addOnce(List<T> found, T target) {
    if (seen == null ? !found.contains(target) : seen.add(target)) {
      found.add(target);
    }
  }
}
