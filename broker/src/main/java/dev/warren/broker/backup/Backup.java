package dev.warren.broker.backup;

import dev.warren.broker.node.Nodes;
import dev.warren.broker.node.ReportCodec;
import dev.warren.concurrent.Futures;
import dev.warren.storage.BackupFormat;
import dev.warren.storage.JournalImage;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * One backup, from its moment until it has been fetched. Its parts in order are the file. Each is
 * read from the node that has it only when it is asked for.
 */
public final class Backup {
  private static final long KEEP_INTERVAL_NS = TimeUnit.SECONDS.toNanos(20);

  private final String id;
  private final Nodes nodes;
  private final BackupFormat format;
  private final long timeMs;
  private final List<String> holders;
  private final List<Supplier<CompletableFuture<byte[]>>> parts = new ArrayList<>();
  private final long bytes;
  private volatile long keptAtNs = System.nanoTime();

  Backup(
      String id,
      Nodes nodes,
      BackupFormat format,
      long timeMs,
      List<ShardImages.Image> images,
      JournalImage topology) {
    this.id = id;
    this.nodes = nodes;
    this.format = format;
    this.timeMs = timeMs;
    holders = images.stream().map(ShardImages.Image::node).distinct().toList();
    byte[] catalogue =
        new Catalogue(timeMs, images.stream().map(ShardImages.Image::shard).toList()).encode();
    parts.add(() -> CompletableFuture.completedFuture(catalogue));
    for (ShardImages.Image image : images) {
      addParts(
          image.bytes(),
          (from, length) ->
              nodes.call(
                  image.node(),
                  ShardImages.READ,
                  ReportCodec.pack(new ShardImages.Range(id, image.shard(), from, length))));
    }
    addParts(
        topology.size(),
        (from, length) -> CompletableFuture.supplyAsync(() -> topology.read(from, length)));
    bytes =
        format.fileSize(
            catalogue.length
                + topology.size()
                + images.stream().mapToLong(ShardImages.Image::bytes).sum(),
            parts.size());
  }

  private void addParts(long size, BiFunction<Long, Integer, CompletableFuture<byte[]>> reader) {
    for (long at = 0; at < size; at += BackupFormat.MAX_CONTENT_BYTES) {
      long from = at;
      parts.add(
          () -> reader.apply(from, (int) Math.min(BackupFormat.MAX_CONTENT_BYTES, size - from)));
    }
  }

  public String id() {
    return id;
  }

  public long timeMs() {
    return timeMs;
  }

  public long bytes() {
    return bytes;
  }

  public int parts() {
    return parts.size();
  }

  public boolean isEncrypted() {
    return format.isEncrypted();
  }

  CompletableFuture<byte[]> part(int number) {
    if (System.nanoTime() - keptAtNs > KEEP_INTERVAL_NS) {
      keptAtNs = System.nanoTime();
      tell(nodes, holders, ShardImages.KEEP, id);
    }
    return parts
        .get(number)
        .get()
        .thenApplyAsync(content -> format.frame(number, number == parts.size() - 1, content));
  }

  /** Does not wait, since a node that misses this lets go of its images by itself. */
  static void tell(Nodes nodes, List<String> whom, String service, String id) {
    whom.forEach(
        node ->
            Futures.logFailure(
                nodes
                    .call(node, service, id.getBytes(StandardCharsets.UTF_8))
                    .exceptionally(missed -> new byte[0]),
                service));
  }
}
