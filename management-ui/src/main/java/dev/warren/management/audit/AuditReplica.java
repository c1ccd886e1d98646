package dev.warren.management.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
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
  private final String fetchService;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("warren-audit", true));

  /** Read at its first use, so that a start does not pay for it. */
  private @Nullable AuditStore store;

  private CompletableFuture<?> routineFetch = CompletableFuture.completedFuture(null);

  /** The replicas that have the same {@code name} copy from each other. */
  AuditReplica(Broker broker, String name, Path directory) {
    this.lackedService = name + ".lacked";
    this.fetchService = name + ".fetch";
    this.nodes = broker.nodes();
    this.storedForm = broker::auditLines;
    this.directory = directory;
    nodes.serve(
        lackedService, numbers -> run(own -> Json.bytes(own.lackedBy(Json.parse(numbers)))));
    nodes.serve(
        fetchService, from -> fetch(new String(from, UTF_8)).thenApply(done -> new byte[0]));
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

  /** Completes with the other nodes that, in time, have copied all that this one has. */
  CompletableFuture<List<String>> copyToAll() {
    byte[] self = nodes.self().getBytes(UTF_8);
    return ClusterCalls.fromOthers(
        nodes,
        ANSWER_MS,
        node -> nodes.call(node, fetchService, self).thenApply(done -> List.of(node)));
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
