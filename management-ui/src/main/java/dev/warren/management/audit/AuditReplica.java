package dev.warren.management.audit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.Broker;
import dev.warren.broker.node.AuditLines;
import dev.warren.broker.node.ClusterCalls;
import dev.warren.broker.node.Nodes;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.Json;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs this node's {@link AuditStore}, and fetches the audit entries that it lacks from the other
 * nodes. It does not use the topology's log, because entries must also be made while there is no
 * majority.
 */
final class AuditReplica implements AutoCloseable {

  private static final String AUTHOR = "author";
  private static final long FILE_BYTES = 4 << 20;
  private static final long ANSWER_MS = 2_000;
  private static final long INTERVAL_MS = 5_000;
  private static final long STOP_MS = 5_000;

  interface Work<T> {
    T on(AuditStore store) throws IOException;
  }

  private final Nodes nodes;
  private final Path directory;
  private final Function<Path, AuditLines> storedForm;
  private final String lackedService;
  private final String copyService;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("warren-audit", true));

  private final List<ObjectNode> waiting = new ArrayList<>();

  /** Completes with the batch of the waiting entries. */
  private CompletableFuture<ObjectNode> nextSync = new CompletableFuture<>();

  /** Read at its first use, so that a start does not pay for it. */
  private @Nullable AuditStore store;

  private CompletableFuture<?> routineFetch = CompletableFuture.completedFuture(null);

  /** The replicas that have the same {@code name} copy from each other. */
  AuditReplica(Broker broker, String name, Path directory) {
    this.lackedService = name + ".lacked";
    this.copyService = name + ".copy";
    this.nodes = broker.nodes();
    this.storedForm = broker::auditLines;
    this.directory = directory;
    nodes.serve(
        lackedService, numbers -> run(own -> Json.bytes(own.lackedBy(Json.parse(numbers)))));
    nodes.serve(copyService, sent -> take(Json.parse(sent)).thenApply(done -> new byte[0]));
    // A peer that fails is asked again in the next round.
    Futures.every(
        thread,
        INTERVAL_MS,
        INTERVAL_MS,
        () -> routineFetch = routineFetch.isDone() ? fetchFromAll() : routineFetch);
  }

  /** For this replica's thread only. */
  AuditStore store() throws IOException {
    if (store == null) {
      if (!Files.isDirectory(directory)) {
        Files.createDirectory(
            directory,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      }
      store = new AuditStore(directory, FILE_BYTES, storedForm);
    }
    return store;
  }

  CompletableFuture<Void> execute(Runnable task) {
    return CompletableFuture.runAsync(task, thread);
  }

  void every(long intervalMs, Runnable task) {
    Futures.every(thread, intervalMs, intervalMs, task);
  }

  <T> CompletableFuture<T> run(Work<T> work) {
    return CompletableFuture.completedFuture(work)
        .thenComposeAsync(
            same -> {
              try {
                return CompletableFuture.completedFuture(work.on(store()));
              } catch (IOException e) {
                return CompletableFuture.failedFuture(e);
              }
            },
            thread);
  }

  /** Completes with the other nodes that, in time, have given all that this one lacked. */
  CompletableFuture<List<String>> fetchFromAll() {
    return ClusterCalls.fromOthers(
        nodes, ANSWER_MS, node -> fetch(node).thenApply(done -> List.of(node)));
  }

  /**
   * Adds an entry of this node. Completes with its number once it is synced, here and on the other
   * nodes that answer in time. Entries that come during a sync share the next one.
   */
  synchronized CompletableFuture<Long> add(ObjectNode entry) {
    if (waiting.isEmpty()) {
      nextSync =
          CompletableFuture.completedFuture(this)
              .thenApplyAsync(AuditReplica::takeWaiting, thread)
              .thenCompose(entries -> run(own -> own.addAll(entries)))
              .thenCompose(batch -> copyToAll(batch).thenApply(holders -> batch));
    }
    int index = waiting.size();
    waiting.add(entry);
    return nextSync.thenApply(batch -> AuditStore.numberAt(batch, index));
  }

  private synchronized List<ObjectNode> takeWaiting() {
    List<ObjectNode> entries = List.copyOf(waiting);
    waiting.clear();
    return entries;
  }

  private CompletableFuture<List<String>> copyToAll(ObjectNode batch) {
    byte[] sent = Json.bytes(batch.put(AUTHOR, nodes.self()));
    return ClusterCalls.fromOthers(
        nodes,
        ANSWER_MS,
        node -> nodes.call(node, copyService, sent).thenApply(done -> List.of(node)));
  }

  /** Keeps a batch that its author has sent, after fetching any entries before it. */
  private CompletableFuture<Void> take(JsonNode batch) {
    return run(own -> own.isNext(batch) && keep(own, batch))
        .thenCompose(
            kept ->
                kept
                    ? CompletableFuture.completedFuture(null)
                    : fetch(batch.path(AUTHOR).asText()));
  }

  private CompletableFuture<Void> fetch(String node) {
    return run(AuditStore::lastNumbers)
        .thenCompose(numbers -> nodes.call(node, lackedService, Json.bytes(numbers)))
        .thenCompose(answer -> run(own -> keep(own, Json.parse(answer))))
        .thenCompose(kept -> kept ? fetch(node) : CompletableFuture.completedFuture(null));
  }

  private static boolean keep(AuditStore own, JsonNode batch) throws IOException {
    if (!batch.isEmpty()) {
      own.copy(batch);
    }
    return !batch.isEmpty();
  }

  @Override
  public void close() {
    thread.shutdown();
    try {
      thread.awaitTermination(STOP_MS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
