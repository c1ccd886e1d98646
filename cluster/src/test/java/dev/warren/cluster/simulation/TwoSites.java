package dev.warren.cluster.simulation;

import static dev.warren.cluster.simulation.Scheduler.MS;
import static dev.warren.cluster.simulation.Scheduler.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.standby.Progress;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.codec.FieldTable;
import dev.warren.queues.request.Event;
import dev.warren.storage.Directories;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * One seed: a cluster stands by for another while both suffer {@link Faults}, and is then promoted
 * or switched over to. The two take turns of a millisecond, which is less than the line's delay.
 */
final class TwoSites {
  private static final long FAULTS_NS = 8 * SECOND;
  private static final long TIMEOUT_NS = 30 * SECOND;
  private static final long MAX_TTL_MS = 600;

  private final Simulation primary;
  private final Simulation standby;
  private final Scheduler dice;
  private final SiteModel model = new SiteModel();
  private final Map<Node, SiteNode> running = new LinkedHashMap<>();
  private boolean connected;
  private long hadAllMs;

  private TwoSites(long seed, Path directory) {
    primary = new Simulation(2 * seed, seed % 8 == 3 ? 5 : 3, directory.resolve("primary"));
    standby = new Simulation(2 * seed + 1, seed % 8 == 6 ? 5 : 3, directory.resolve("standby"));
    dice = primary.scheduler;
  }

  /** Returns how many messages the standby had to have. Throws if a promise is broken. */
  static int run(long seed, Path directory) throws IOException {
    TwoSites sites = new TwoSites(seed, directory);
    try {
      sites.begin();
      return seed % 4 == 1 ? sites.switchOver() : sites.promote();
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(
          "seed %d: %s%nThe primary:%n%s%nThe standby:%n%s"
              .formatted(seed, e, sites.primary.log, sites.standby.log),
          e);
    } finally {
      for (Simulation site : List.of(sites.primary, sites.standby)) {
        site.nodes.forEach(Node::close);
        site.log.close();
      }
      Directories.deleteTree(directory);
    }
  }

  private void begin() {
    for (Simulation site : List.of(primary, standby)) {
      site.nodes.forEach(Node::start);
      Node seeder = site.nodes.get(0);
      await("the cluster forms", seeder::serves);
      site.commit(seeder, site == primary ? firstTopology() : List.of(new Change.Seeded()));
    }
    complete(standby, node -> node.standby.configure("standby", true));
    model.loaded = primary;
    runFor(dice.between(10 * MS, SECOND));
    connected = true;
    await("the first copy", () -> hadAllMs > 0);
    new Faults(primary, FAULTS_NS);
    new Faults(standby, FAULTS_NS);
  }

  private List<Change> firstTopology() {
    List<Change> changes = new ArrayList<>();
    changes.add(new Change.PutVhost(VhostDefinition.named("/")));
    for (long id = SiteModel.WORK; id <= SiteModel.LAST_RELAY; id++) {
      FieldTable.Builder arguments =
          FieldTable.builder().put("x-quorum-initial-group-size", primary.copies());
      if (id >= SiteModel.FIRST_RELAY && id < SiteModel.LAST_RELAY) {
        long minTtlMs = id == SiteModel.FIRST_RELAY ? MAX_TTL_MS / 3 : 1;
        arguments
            .put("x-message-ttl", dice.between(minTtlMs, MAX_TTL_MS))
            .put("x-dead-letter-exchange", "")
            .put("x-dead-letter-routing-key", "q" + (id + 1));
      }
      changes.add(new Change.AddQueue(Simulation.queue(id, arguments.build(), primary.anyShard())));
    }
    changes.add(new Change.Seeded());
    return changes;
  }

  private int promote() {
    long startNs = dice.nowNs();
    suffer(dice.random.nextLong(FAULTS_NS + 2 * SECOND));
    connected = false;
    cutLines();
    model.loaded = null;
    runFor(startNs + FAULTS_NS - dice.nowNs());
    complete(standby, node -> node.standby.promote(true));
    int owed =
        model.check(
            hadAllMs, contentOf(standby, SiteModel.WORK), relayed(standby), leftAtPrimary());
    connected = true;
    await("the old primary follows", () -> follows(primary));
    return owed;
  }

  private boolean serves(Simulation site) {
    return nodesOf(site).stream().anyMatch(node -> node.topology.role().serves());
  }

  private int switchOver() {
    suffer(FAULTS_NS);
    // Faults that have ended may still cost an election, after which the primary serves again.
    for (int tries = 0; !serves(standby); tries++) {
      assertThat(tries).as("switchovers").isLessThan(5);
      await("the standby follows", () -> follows(standby));
      CompletableFuture<Void> done = anyOf(standby).standby.switchOver();
      await("an answer to the switchover", done::isDone);
      // One whose answer was lost may still be under way.
      await("a site serves", () -> serves(standby) || serves(primary));
    }
    model.loaded = null;
    await("the old primary follows", () -> follows(primary));
    long endMs = primary.nowMs();
    List<Integer> relayed = relayed(standby);
    assertThat(relayed).as("what was passing between queues").doesNotHaveDuplicates();
    List<Integer> work = contentOf(standby, SiteModel.WORK);
    return model.check(endMs, work, relayed, work);
  }

  private void suffer(long forNs) {
    for (long endNs = dice.nowNs() + forNs; dice.nowNs() < endNs; ) {
      runFor(Math.min(endNs - dice.nowNs(), dice.between(50 * MS, 4 * SECOND)));
      if (dice.nowNs() < endNs) {
        cutLines();
        connected = dice.oneIn(2) || !connected;
      }
    }
    connected = true;
  }

  private void cutLines() {
    running.values().stream().filter(node -> node.line != null).forEach(node -> node.line.cut());
  }

  /** Its clients end with their nodes, and so give back what they hold. */
  private List<Integer> leftAtPrimary() {
    primary.nodes.forEach(node -> node.kill(false));
    primary.nodes.forEach(Node::start);
    return contentOf(primary, SiteModel.WORK);
  }

  private List<Integer> relayed(Simulation site) {
    List<Integer> all = new ArrayList<>();
    // A message that is between two queues is in neither, so it looks until nothing more comes.
    awaitServing(site);
    SiteClient.Use last = anyOf(site).client.read(anyOf(site).topology.queue(SiteModel.LAST_RELAY));
    for (int before = -1; before < all.size(); all = List.copyOf(last.numbers)) {
      before = all.size();
      runFor(4 * MAX_TTL_MS * MS);
      awaitAll(last);
    }
    return all;
  }

  private List<Integer> contentOf(Simulation site, long queueId) {
    awaitServing(site);
    SiteNode node = anyOf(site);
    SiteClient.Use use = node.client.read(node.topology.queue(queueId));
    awaitAll(use);
    return List.copyOf(use.numbers);
  }

  private void awaitAll(SiteClient.Use use) {
    List<Event.Status> answers = new ArrayList<>();
    await(
        "a queue's messages",
        () -> {
          use.inspect(answers::add);
          return answers.stream()
              .anyMatch(counts -> counts.ready() == 0 && counts.unacked() <= use.numbers.size());
        });
    answers.clear();
  }

  private void awaitServing(Simulation site) {
    await(
        "all nodes serve",
        () ->
            site.unwell() == null
                && nodesOf(site).size() == site.nodes.size()
                && nodesOf(site).stream().allMatch(node -> node.topology.role().serves()));
  }

  private boolean follows(Simulation site) {
    return site.unwell() == null
        && nodesOf(site).stream()
            .allMatch(
                node ->
                    node.topology.role().isStandby()
                        && node.standby.status().worst().state() == Progress.State.FOLLOWING);
  }

  private List<SiteNode> nodesOf(Simulation site) {
    return running.values().stream().filter(node -> node.site == site && node.lives()).toList();
  }

  private SiteNode anyOf(Simulation site) {
    List<SiteNode> nodes = nodesOf(site);
    return nodes.get(dice.random.nextInt(nodes.size()));
  }

  private void complete(Simulation site, Function<SiteNode, CompletableFuture<Void>> work) {
    await(
        "all nodes run",
        () ->
            nodesOf(site).size() == site.nodes.size()
                && nodesOf(site).stream().allMatch(node -> node.runtime.nodes().hasMajority()));
    CompletableFuture<Void> done = work.apply(anyOf(site));
    await("an answer", done::isDone);
    done.join();
  }

  private void await(String what, BooleanSupplier reached) {
    for (long endNs = dice.nowNs() + TIMEOUT_NS; !reached.getAsBoolean(); runFor(50 * MS)) {
      assertThat(dice.nowNs())
          .as(
              () ->
                  what
                      + " "
                      + running.values().stream().map(node -> node.standby.status()).toList())
          .isLessThan(endNs);
    }
  }

  private void runFor(long forNs) {
    for (long endNs = dice.nowNs() + forNs; dice.nowNs() < endNs; ) {
      long turn = dice.nowNs() / MS + 1;
      for (Simulation site : List.of(primary, standby)) {
        site.runFor(turn * MS - site.scheduler.nowNs());
        for (Node node : site.nodes) {
          if (node.serves() && (!running.containsKey(node) || !running.get(node).lives())) {
            running.put(node, new SiteNode(site, node, model));
          }
        }
      }
      if (turn % 20 == 0) {
        nodesOf(standby).forEach(this::dialAndWatch);
      }
    }
  }

  private void dialAndWatch(SiteNode node) {
    boolean open = node.line != null && node.line.isOpen();
    if (open && !node.isChosen()) {
      node.line.cut();
    } else if (!open
        && connected
        && node.isChosen()
        && !nodesOf(primary).isEmpty()
        && dice.oneIn(5)) {
      node.line = new SiteLine(node, anyOf(primary));
    }
    if (node.topology.role().isStandby()) {
      Progress claimed = node.standby.status().worst();
      if (claimed.state() == Progress.State.FOLLOWING) {
        hadAllMs = Math.max(hadAllMs, standby.nowMs() - claimed.lagMs());
      }
    }
  }
}
