package dev.warren.broker.backup;

import dev.warren.broker.node.ClusterCalls;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.node.ReportCodec;
import dev.warren.broker.standby.Standby;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyDescription;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.codec.record.RecordCodec;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.shard.ShardPause;
import dev.warren.storage.BackupFormat;
import dev.warren.storage.Encryption;
import dev.warren.storage.JournalImage;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes backups of the running broker. It pauses every shard of every node, takes the topology
 * while they all stand still, and lets them go on. Any thread may use it.
 */
public final class Backups {
  private static final Logger LOG = LoggerFactory.getLogger(Backups.class);
  private static final String PART = "backup.part";
  private static final String END = "backup.end";
  private static final int MAX_OPEN = 4;
  private static final int ATTEMPTS = 4;
  private static final long RETRY_MS = 1_000;
  private static final byte[] NOTHING = {};

  private record PartRequest(String id, int number) {}

  private final Nodes nodes;
  private final Topology topology;
  private final Encryption encryption;
  private final Held<Backup> open = new Held<>(backup -> dropImages(backup.id()));
  private volatile long lastCompletedMs;

  public Backups(Nodes nodes, Topology topology, Encryption encryption) {
    this.nodes = nodes;
    this.topology = topology;
    this.encryption = encryption;
    ShardImages.serve(nodes, encryption.isOn());
    nodes.serve(PART, request -> partHere(ReportCodec.unpack(request, PartRequest.class)));
    nodes.serve(
        END,
        id -> CompletableFuture.completedFuture(open.drop(ShardImages.text(id)) ? id : NOTHING));
  }

  /**
   * Fixes the moment of a new backup. It tries again for a few seconds if a shard has no leader.
   */
  public CompletableFuture<Backup> begin() {
    if (open.size() >= MAX_OPEN) {
      throw Refusals.precondition(
          MAX_OPEN
              + " backups are under way on this node. One that is abandoned ends after 2 minutes");
    }
    return begin(ATTEMPTS);
  }

  private CompletableFuture<Backup> begin(int attempts) {
    String id = UUID.randomUUID() + "@" + nodes.self();
    return attempt(id)
        .exceptionallyCompose(
            failure -> {
              dropImages(id);
              Throwable cause = Futures.cause(failure);
              if (cause instanceof AmqpException refusal) {
                throw refusal;
              } else if (attempts == 1) {
                throw new AmqpException(
                    ReplyCode.RESOURCE_ERROR,
                    "no consistent backup can be taken now: " + describe(cause));
              }
              LOG.info("A backup is begun again: {}", describe(cause));
              return CompletableFuture.supplyAsync(
                      () -> attempts - 1,
                      CompletableFuture.delayedExecutor(RETRY_MS, TimeUnit.MILLISECONDS))
                  .thenCompose(this::begin);
            });
  }

  private static String describe(Throwable cause) {
    return cause instanceof TimeoutException
        ? "a node did not answer in time"
        : String.valueOf(cause.getMessage());
  }

  private CompletableFuture<Backup> attempt(String id) {
    if (!nodes.hasMajority()) {
      return CompletableFuture.failedFuture(
          new IOException("this node does not reach a majority of its cluster"));
    }
    List<String> running = running();
    return ClusterCalls.all(
            running.stream()
                .map(
                    node ->
                        ask(node, ShardImages.PAUSE, id)
                            .thenApply(
                                answer ->
                                    List.of(ReportCodec.unpack(answer, ShardImages.Image[].class))))
                .toList())
        .thenComposeAsync(
            images -> {
              long timeMs = System.currentTimeMillis();
              ByteBuf state = TopologyDescription.encoded(topology);
              RecordCodec.write(state, Standby.RESTORED);
              return Futures.all(
                      running.stream().map(node -> ask(node, ShardImages.RESUME, id)).toList())
                  .thenApplyAsync(
                      resumed -> {
                        checkWhole(images, state);
                        Backup backup =
                            new Backup(
                                id,
                                nodes,
                                new BackupFormat(encryption),
                                timeMs,
                                images,
                                JournalImage.of(state));
                        open.put(id, backup);
                        return backup;
                      });
            });
  }

  private CompletableFuture<byte[]> ask(String node, String service, String id) {
    return nodes
        .call(node, service, id.getBytes(StandardCharsets.UTF_8))
        .orTimeout(2 * ShardPause.LIMIT_MS, TimeUnit.MILLISECONDS);
  }

  private List<String> running() {
    return nodes.all().stream().filter(Nodes.Status::running).map(Nodes.Status::name).toList();
  }

  private void dropImages(String id) {
    Backup.tell(nodes, running(), ShardImages.DROP, id);
  }

  /**
   * Throws unless the images hold every durable queue once, and may be written as this node writes.
   */
  private void checkWhole(List<ShardImages.Image> images, ByteBuf state) {
    Set<String> shards = new HashSet<>();
    for (ShardImages.Image image : images) {
      if (image.encrypted() && !encryption.isOn()) {
        throw Refusals.precondition(
            "node "
                + image.node()
                + " encrypts its data and this one does not, so take the backup through that node");
      } else if (!shards.add(image.shard())) {
        throw new IllegalStateException("shard '" + image.shard() + "' is changing its leader");
      }
    }
    for (QueueDefinition queue :
        Change.readAll(state.duplicate()).stream().flatMap(Change::addedQueue).toList()) {
      if (queue.outlivesRestart() && !shards.containsAll(queue.shards())) {
        throw new IllegalStateException(queue.describe() + " is down");
      }
    }
  }

  /**
   * Completes with a part of a backup that any node has begun, or with no bytes if there is none.
   */
  public CompletableFuture<byte[]> part(String id, int number) {
    return askOwner(id, PART, ReportCodec.pack(new PartRequest(id, number)));
  }

  /** Frees what a backup holds, and completes with whether it was known. */
  public CompletableFuture<Boolean> end(String id) {
    return askOwner(id, END, id.getBytes(StandardCharsets.UTF_8))
        .thenApply(answer -> answer.length > 0);
  }

  private CompletableFuture<byte[]> askOwner(String id, String service, byte[] request) {
    String owner = id.substring(id.indexOf('@') + 1);
    if (nodes.all().stream().noneMatch(node -> node.name().equals(owner))) {
      return CompletableFuture.completedFuture(NOTHING);
    }
    return nodes
        .call(owner, service, request)
        .exceptionally(
            failure -> {
              throw new AmqpException(
                  ReplyCode.RESOURCE_ERROR,
                  "the backup cannot be read: " + describe(Futures.cause(failure)));
            });
  }

  private CompletableFuture<byte[]> partHere(PartRequest request) {
    Backup backup = open.use(request.id);
    if (backup == null || request.number >= backup.parts()) {
      return CompletableFuture.completedFuture(NOTHING);
    }
    return backup
        .part(request.number)
        .thenApply(
            bytes -> {
              if (request.number == backup.parts() - 1) {
                lastCompletedMs = backup.timeMs();
              }
              return bytes;
            });
  }

  /** How many backups that this node has begun are still being fetched. */
  public int underWay() {
    return open.size();
  }

  /** The moment of the last backup that was fetched to its end since this node started, or 0. */
  public long lastCompletedMs() {
    return lastCompletedMs;
  }
}
