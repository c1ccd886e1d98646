package dev.warren.federation.migration;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.topology.Queue;
import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import dev.warren.codec.QueueMethod;
import dev.warren.federation.definition.MigrationSpec;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.pump.Fingerprint;
import dev.warren.federation.pump.Pump;
import dev.warren.federation.pump.PumpPlan;
import dev.warren.federation.pump.Spool;
import dev.warren.queues.definition.QueueSettings;
import dev.warren.queues.definition.QueueType;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Runs a pump for one queue while nobody else consumes it at the source. Taking turns with such a
 * consumer would break the order, and bring messages to where nobody may read them yet. The rule
 * also makes it wait for its own consumer of a lost connection, which holds the oldest messages.
 */
final class QueueMover {
  static final String STATE = "migration";

  private static final long CHECK_MS = 1_000;
  private static final int CHECKS_BETWEEN_SAVES = 10;

  /** RabbitMQ logs an error for each look at a missing queue. */
  private static final int CHECKS_BETWEEN_LOOKS_IF_GONE = 30;

  /** Also bounds the repeats after a crash of this node. */
  private static final int WINDOW = 1_000;

  /** Many links share this many messages, since all of them begin with a full window. */
  private static final int ALL_WINDOWS = 50_000;

  private static final int MIN_WINDOW = 10;
  private static final int GETS_AT_ONCE = 64;

  /** Below this, a lost connection or two would use up the deliveries of a whole window. */
  private static final int SAFE_DELIVERY_LIMIT = 3;

  // Why it moves nothing. The API shows these.
  private static final String CONSUMERS_THERE = "consumers_there";
  private static final String NO_CONSUMER_HERE = "no_consumer_here";
  private static final String GONE = "gone";

  private final Attempt attempt;
  private final MigrationSpec spec;
  private final Endpoint source;
  private final LocalEndpoint destination;
  private final Queue queue;
  private final QueueType type;
  private final long streamSender;
  private CompletableFuture<LinkChannel> atSource;
  private final CompletableFuture<LinkChannel> here;
  private CompletableFuture<Void> checked = completedFuture(null);
  private CompletableFuture<Void> saved = completedFuture(null);
  private @Nullable Pump pump;
  private @Nullable String waiting;

  /** Whether a pump has begun that has not ended in order, in this attempt or an earlier one. */
  private boolean unsettled;

  private long savedRepeats;
  private int ticks;

  QueueMover(Attempt attempt, MigrationSpec spec, Endpoint source, Queue queue) {
    this.attempt = attempt;
    this.spec = spec;
    this.source = source;
    this.queue = queue;
    this.type = queue.definition().type();
    this.destination = attempt.local(spec.uri().vhost());
    destination.liftSizeLimit();
    destination.bypassRouting();
    this.atSource = source.openChannel();
    this.here = destination.openChannel();
    JsonNode before = attempt.state().read(STATE);
    this.unsettled = before.path("unsettled").asBoolean();
    this.streamSender =
        before
            .path("streamSender")
            .asLong(ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE / 2));
  }

  /** Completes once it has counted the backlog. */
  CompletableFuture<Void> start() {
    attempt.drainWith(
        () -> pump == null ? save() : settle(pump).exceptionallyCompose(broken -> save()));
    checked = check();
    attempt.every(CHECK_MS, this::tick);
    return checked;
  }

  /**
   * Whether it fetches with {@code basic.get}. An auto-delete queue would go with its consumer, and
   * RabbitMQ refuses a get where there is a single active consumer.
   */
  boolean polls() {
    QueueSettings settings = queue.settings();
    return queue.definition().autoDelete()
        || (type == QueueType.QUORUM
            && settings.deliveryLimit() < SAFE_DELIVERY_LIMIT
            && !settings.singleActiveConsumer());
  }

  private void tick() {
    ticks++;
    if (checked.isDone() && (!GONE.equals(waiting) || ticks % CHECKS_BETWEEN_LOOKS_IF_GONE == 0)) {
      checked = check();
      attempt.failWith(checked);
    }
    // A stream's count keeps pace with its offset, which the pump saves every second.
    boolean due =
        type == QueueType.STREAM
            || ticks % CHECKS_BETWEEN_SAVES == 0
            || attempt.progress().possibleRepeats() != savedRepeats;
    if (due && saved.isDone()) {
      attempt.failWith(save());
    }
  }

  /** The look at the queue here also keeps it from expiring. */
  private CompletableFuture<Void> check() {
    return inspect(here)
        .thenCompose(
            local ->
                inspect(atSource)
                    .thenCompose(there -> steer(there, local))
                    .exceptionallyCompose(this::waitIfGone));
  }

  private CompletableFuture<QueueMethod.DeclareOk> inspect(CompletableFuture<LinkChannel> channel) {
    return channel
        .thenCompose(open -> open.call(Pump.passiveDeclare(spec.queue())))
        .thenApply(QueueMethod.DeclareOk.class::cast);
  }

  /** RabbitMQ has the same code, but other words, for a queue whose node is down. */
  private CompletableFuture<Void> waitIfGone(Throwable failure) {
    if (pump != null || !Failures.describe(failure).contains("no queue '")) {
      return CompletableFuture.failedFuture(Failures.at(source.uri(), failure));
    }
    atSource = source.openChannel();
    return waitFor(GONE, 0);
  }

  private CompletableFuture<Void> steer(QueueMethod.DeclareOk there, QueueMethod.DeclareOk local) {
    Pump running = pump;
    int own = running == null || polls() ? 0 : 1;
    boolean shared = type != QueueType.STREAM && there.consumerCount() > own;
    if (running != null) {
      return shared ? running.drain().thenCompose(done -> settle(running)) : completedFuture(null);
    } else if (shared) {
      return waitFor(CONSUMERS_THERE, there.messageCount());
    }
    MigrationSpec now = Migrations.current(attempt.broker().topology(), spec);
    if (now == null || (now.awaitsConsumer() && local.consumerCount() == 0)) {
      return waitFor(NO_CONSUMER_HERE, there.messageCount());
    }
    return startPump(type == QueueType.STREAM ? 0 : there.messageCount());
  }

  private CompletableFuture<Void> waitFor(String reason, long ready) {
    waiting = reason;
    return recordBacklog(ready).thenCompose(counted -> save());
  }

  private CompletableFuture<Void> recordBacklog(long ready) {
    Spool spool = attempt.spool();
    return (spool == null ? completedFuture(0L) : spool.ready())
        .thenAccept(held -> attempt.progress().recordBacklog(ready + held));
  }

  private CompletableFuture<Void> startPump(long ready) {
    PumpPlan plan = plan();
    waiting = null;
    unsettled = true;
    return recordBacklog(ready)
        .thenCompose(counted -> save())
        .thenCompose(
            durable -> {
              if (attempt.isOver()) {
                return completedFuture(null);
              }
              pump = attempt.pump(source, destination, plan);
              return pump.started();
            });
  }

  private PumpPlan plan() {
    int share = ALL_WINDOWS / Math.max(1, Migrations.count(attempt.broker().topology()));
    PumpPlan plan =
        new PumpPlan(attempt.identity(), spec.queue())
            .consumerTag(MigrationSpec.KIND)
            .window(Math.max(MIN_WINDOW, Math.min(WINDOW, share)))
            .onlyQueue(spec.queue())
            .numberItself(streamSender);
    if (type == QueueType.STREAM) {
      return plan.mayBeStream()
          .consumerArguments(FieldTable.builder().put("x-stream-offset", "first").build());
    } else if (type == QueueType.QUORUM) {
      plan.transform(QueueMover::dropDeliveryCounts);
    }
    plan.skipRepeats(queue.settings().maxPriority() > 0, unsettled, WINDOW);
    // A cut counts against each message on the wire, which a quorum queue may then drop.
    return polls() ? plan.poll(type == QueueType.QUORUM ? 1 : GETS_AT_ONCE) : plan;
  }

  /** The source has added these headers for this delivery. They are no part of the message. */
  private static boolean dropDeliveryCounts(LinkMessage message) {
    PropertiesView properties = message.properties();
    for (String name : Fingerprint.DELIVERY_COUNTS) {
      if (properties.header(name) != null) {
        FieldTable rest = properties.headers().without(name);
        message.setProperties(properties.decode().withHeaders(rest.isEmpty() ? null : rest));
        properties = message.properties();
      }
    }
    return true;
  }

  /** Notes, once a pump has ended in order, that the source will repeat nothing. */
  private CompletableFuture<Void> settle(Pump ending) {
    return ending
        .ended()
        .thenCompose(
            done -> {
              pump = null;
              unsettled = false;
              return save();
            });
  }

  private CompletableFuture<Void> save() {
    savedRepeats = attempt.progress().possibleRepeats();
    JsonNode state =
        attempt
            .progress()
            .counts()
            .put("waiting", waiting)
            .put("unsettled", unsettled)
            .put("streamSender", streamSender);
    saved = saved.thenCompose(earlier -> attempt.state().write(STATE, state));
    return saved;
  }
}
