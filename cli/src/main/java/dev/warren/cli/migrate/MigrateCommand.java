package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.api.SourceOptions;
import dev.warren.cli.command.ApiCommand;
import dev.warren.cli.terminal.Terminal;
import dev.warren.federation.definition.MigrationSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "migrate",
    description = {
      "Move a RabbitMQ's definitions and messages to this broker.",
      "The broker goes on moving messages after the command has ended. Run it again at any time."
    })
public final class MigrateCommand extends ApiCommand implements Callable<Integer> {
  @Mixin private final SourceOptions from = new SourceOptions();

  @Option(
      names = "--amqp",
      paramLabel = "URI",
      description =
          "Where Warren's nodes reach RabbitMQ (default: that host and login, at its AMQP port).")
  private @Nullable String amqp;

  @Option(
      names = {"-p", "--vhost"},
      paramLabel = "NAME",
      description = "Only this virtual host. May be repeated.")
  private List<String> vhosts = new ArrayList<>();

  @Option(
      names = "--exclude",
      paramLabel = "REGEX",
      description = "Leave the messages of queues with such names at RabbitMQ.")
  private @Nullable Pattern exclude;

  @Option(
      names = "--dry-run",
      description = "Only report what will differ and what stands in the way.")
  private boolean dryRun;

  @Option(names = "--watch", description = "Show progress until RabbitMQ has no clients left.")
  private boolean watches;

  @Option(
      names = "--finish",
      description = "Move the rest, take over shovels and federation, compare counts and clean up.")
  private boolean finish;

  @Option(
      names = "--cancel",
      description = "Move no more. What has moved stays here. Works without --from.")
  private boolean cancel;

  @Option(
      names = "--force",
      description = "Go ahead despite what stands in the way, without what Warren refuses.")
  private boolean force;

  /** What {@code --json} prints at the end. */
  private ObjectNode result = Json.object();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if ((cancel && (finish || dryRun)) || (watches && (cancel || finish || dryRun))) {
      throw new CommandFailure(
          CommandFailure.Kind.USAGE,
          "--watch and --cancel go with neither each other, --finish nor --dry-run");
    }
    if (cancel && !from.isGiven()) {
      reportCancelled(
          removeLinks(link -> vhosts.isEmpty() || vhosts.contains(Name.of(link).vhost())));
      return 0;
    }
    OldBroker old = readOldBroker();
    List<JsonNode> earlier = Watch.links(api(), old);
    if (old.isSameAs(api().get(ApiPath.of("overview")))) {
      throw new CommandFailure(
          CommandFailure.Kind.USAGE,
          "--from leads to the broker to move to. --url chooses that one");
    }
    if (cancel) {
      cancel(old);
      return 0;
    }
    try {
      migrate(old, earlier);
    } finally {
      if (json && !result.isEmpty()) {
        Terminal.json(result);
      }
    }
    return 0;
  }

  private OldBroker readOldBroker() throws IOException {
    try {
      return new OldBroker(from.connect(api().timeout()), amqp, vhosts);
    } catch (CommandFailure e) {
      throw cancel
          ? new CommandFailure(
              e.kind(), e.getMessage() + ". Without --from, --cancel needs no RabbitMQ")
          : e;
    }
  }

  /** The delivery limits stay raised until RabbitMQ has taken back what the links held. */
  private void cancel(OldBroker old) throws InterruptedException {
    int removed = removeLinks(old);
    if (!new Watch(old, api()).awaitLinksGone() && !force) {
      throw new CommandFailure(
          CommandFailure.Kind.REFUSED,
          "the links are removed, but RabbitMQ still lists their connections. Run --cancel again once those have closed, or with --force");
    }
    restore(old);
    reportCancelled(removed);
  }

  private void reportCancelled(int links) {
    done("Stopped carrying " + Name.count(links, "queue") + ". What has moved stays here.");
  }

  private void migrate(OldBroker old, List<JsonNode> earlier)
      throws IOException, InterruptedException {
    List<SourceBroker> sources =
        from.connectToLinkSources(api().timeout()).stream().map(SourceBroker::new).toList();
    Report report = new Report();
    Map<Name, JsonNode> here = queuesHere();
    Set<Name> linked =
        earlier.stream().map(Name::of).filter(here::containsKey).collect(Collectors.toSet());
    QueuePlan queues =
        new QueuePlan(
            old, here, linked, exclude == null ? name -> false : exclude.asPredicate(), report);
    DefinitionsPlan definitions =
        new DefinitionsPlan(old, api(), queues.all, !here.isEmpty(), linked, report);
    queues.carried.removeIf(queue -> definitions.refusedQueues.contains(queue.name()));
    List<JsonNode> clients = old.clients();
    describeSteps(old, queues, definitions.links, report);
    DeliveryLimits limits = new DeliveryLimits(old, queues, report);
    Review review = new Review(old, api(), queues, report);
    review.ofQueues(finish);
    PolicyChoices.review(
        kind -> old.list(kind.route),
        queues.carried(queue -> !linked.contains(queue.name())),
        report);
    review.ofBroker(clients);
    review.ofSockets(earlier.size());
    review.ofAmqp(earlier);
    review.ofLinks(definitions.links, finish);
    if (finish) {
      review.ofFinish(clients);
    }
    result = report.toJson();
    if (!json) {
      report.print();
    }
    if (!report.obstacles.isEmpty() && !force) {
      throw new CommandFailure(
          CommandFailure.Kind.REFUSED,
          "nothing was changed. Clear what stands in the way, or go ahead with --force");
    } else if (dryRun) {
      showClients(OldBroker.describe(clients));
      say("Nothing was changed.");
      return;
    }
    definitions.apply();
    queues.toGrant.forEach(old::grant);
    limits.apply();
    api().post(ApiPath.of("definitions"), limits.definitions());
    setLinks(
        old.vhosts,
        Stream.concat(
                queues.carried.stream()
                    .map(queue -> spec(old, queue.name(), !finish && queues.awaitsConsumer(queue))),
                limits.newQueues().stream().map(name -> spec(old, name, false)))
            .toList());
    if (finish) {
      finish(old, new LinkTakeover(definitions.links, old, sources, api()), review, report);
    } else {
      follow(new Watch(old, api()));
    }
  }

  private static MigrationSpec spec(OldBroker old, Name queue, boolean awaitsConsumer) {
    return new MigrationSpec(old.amqp.inVhost(queue.vhost()), queue.name(), awaitsConsumer);
  }

  private void describeSteps(OldBroker old, QueuePlan queues, List<JsonNode> links, Report report) {
    report.steps.add(
        "Carries %s with about %s from %s, over a connection for each queue"
            .formatted(
                Name.count(queues.carried.size(), "queue"),
                Name.count(queues.carried.stream().mapToLong(OldQueue::messages).sum(), "message"),
                old));
    report.step(
        "Lets user '%s' read these vhosts at RabbitMQ, until the move ends"
            .formatted(old.amqp.loginUser()),
        queues.toGrant);
    report.step(
        "With --finish, takes over these links and deletes them at RabbitMQ",
        links.stream().map(Name::of).toList());
  }

  private void follow(Watch watch) throws InterruptedException {
    Terminal.note("Moving. Ctrl-C ends only this display, and --cancel the move.");
    if (watches) {
      watch.awaitLastClient();
    }
    List<Move> stuck = watch.awaitBacklogs(Move::isWaiting);
    showCounts(watch);
    showClients(watch.clients);
    if (!stuck.isEmpty()) {
      throw new CommandFailure(
          CommandFailure.Kind.REFUSED,
          "these queues do not move, and Warren keeps trying: " + Name.some(stuck));
    }
    say(
        watch.clients.isEmpty()
            ? "RabbitMQ has no clients. Run this again with --finish."
            : "Warren keeps moving what arrives. Switch the consumers, then the publishers, and then run this with --finish.");
  }

  /**
   * The queues that the old broker's own links consume or feed can empty only once those have
   * moved.
   */
  private void finish(OldBroker old, LinkTakeover takeover, Review review, Report report)
      throws InterruptedException {
    Watch watch = new Watch(old, api());
    if (takeover.hasLinks()) {
      requireMoved(watch, watch.awaitBacklogs(move -> move.waitsFor("consumers_there")));
      takeover.run(force);
    }
    requireMoved(watch, watch.awaitEmpty());
    showCounts(watch);
    review.ofFinish(old.clients());
    if (!report.obstacles.isEmpty() && !force) {
      throw new CommandFailure(
          CommandFailure.Kind.REFUSED, "the move goes on. " + String.join(". ", report.obstacles));
    }
    long repeats =
        takeover.possibleRepeats()
            + watch.moves.stream()
                .mapToLong(move -> move.link().path("possible_repeats").asLong())
                .sum();
    result.put("possible_repeats", repeats);
    restore(old);
    // Last, since only its link tells a later run that a stream here is the copy of one there.
    removeLinks(old);
    say(
        "Finished: %d messages moved, and at most %d came twice. The carried queues are empty at RabbitMQ."
            .formatted(watch.moves.stream().mapToLong(Move::moved).sum(), repeats));
  }

  private void requireMoved(Watch watch, List<Move> stuck) {
    if (!stuck.isEmpty()) {
      showCounts(watch);
      throw new CommandFailure(
          CommandFailure.Kind.REFUSED,
          "the move goes on, since these queues are not empty at RabbitMQ: " + Name.some(stuck));
    }
  }

  /**
   * Also removes the links of vhosts that the old broker has lost, and returns how many it had in
   * all.
   */
  private int removeLinks(OldBroker old) {
    return removeLinks(
        link ->
            old.vhosts.contains(Name.of(link).vhost())
                || (vhosts.isEmpty() && old.isSourceOf(link)));
  }

  /** Takes away what the move has added to the old broker. */
  private void restore(OldBroker old) {
    PolicyOverrides.removeAll(old);
    removeDeadLetterQueues(old);
    old.revokeGrants();
  }

  /** One that has messages stays, at either broker. */
  private void removeDeadLetterQueues(OldBroker old) {
    for (OldQueue queue : old.queues()) {
      Name name = queue.name();
      if (name.name().equals(DeliveryLimits.DEAD_LETTERS)) {
        ApiPath path = ApiPath.of("queues", name.vhost(), name.name()).with("if-empty", true);
        deleteIfEmpty(() -> api().deleteIfPresent(path), name + " here");
        deleteIfEmpty(() -> old.delete(path), name + " at RabbitMQ");
      }
    }
  }

  private static void deleteIfEmpty(Runnable deletion, String queue) {
    try {
      deletion.run();
    } catch (CommandFailure e) {
      if (e.kind() == CommandFailure.Kind.UNREACHABLE) {
        throw e;
      }
      Terminal.note("Look at the queue " + queue + ", which stays: " + e.getMessage());
    }
  }

  private int removeLinks(Predicate<JsonNode> which) {
    List<String> theirVhosts =
        Watch.links(api()).filter(which).map(link -> Name.of(link).vhost()).toList();
    setLinks(theirVhosts.stream().distinct().toList(), List.of());
    return theirVhosts.size();
  }

  private void setLinks(List<String> inVhosts, List<MigrationSpec> specs) {
    ObjectNode body = Json.object();
    inVhosts.forEach(body.putArray("vhosts")::add);
    body.putArray("queues").addAll(specs.stream().map(MigrationSpec::toJson).toList());
    api().put(ApiPath.of("migration"), body);
  }

  private Map<Name, JsonNode> queuesHere() {
    return api()
        .get(ApiPath.of("queues").with("columns", "vhost,name,type,messages"))
        .valueStream()
        .collect(Collectors.toMap(Name::of, row -> row));
  }

  private void showCounts(Watch watch) {
    Map<Name, JsonNode> here = queuesHere();
    ArrayNode rows = result.putArray("queues");
    watch.moves.forEach(
        move ->
            rows.add(
                move.toJson(
                    here.getOrDefault(move.name(), Json.object()).path("messages").asLong())));
    if (!json) {
      Terminal.table(rows, Move.COLUMNS);
      Terminal.say("");
    }
  }

  private void showClients(List<String> clients) {
    clients.forEach(result.putArray("clients")::add);
    if (!clients.isEmpty()) {
      say("Still connected to RabbitMQ");
      clients.forEach(client -> say("  - " + client));
      say("");
    }
  }

  private void say(String line) {
    if (!json) {
      Terminal.say(line);
    }
  }
}
