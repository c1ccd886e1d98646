package dev.warren.broker.backup;

import dev.warren.broker.node.ClusterCalls;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.node.ReportCodec;
import dev.warren.concurrent.Futures;
import dev.warren.queues.shard.ShardPause;
import dev.warren.storage.JournalImage;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Each node's part in a backup: it pauses the shards that it leads, and serves their images to the
 * node that assembles the file.
 */
final class ShardImages {
  static final String PAUSE = "backup.pause";
  static final String RESUME = "backup.resume";
  static final String KEEP = "backup.keep";
  static final String DROP = "backup.drop";
  static final String READ = "backup.read";

  private static final byte[] DONE = {};

  record Image(String node, String shard, long bytes, boolean encrypted) {}

  record Range(String id, String shard, long from, int length) {}

  private final Nodes nodes;
  private final boolean encrypted;
  private final Held<List<ShardPause>> held =
      new Held<>(pauses -> pauses.forEach(ShardImages::release));

  private ShardImages(Nodes nodes, boolean encrypted) {
    this.nodes = nodes;
    this.encrypted = encrypted;
  }

  static void serve(Nodes nodes, boolean encrypted) {
    new ShardImages(nodes, encrypted).serve();
  }

  private void serve() {
    nodes.serve(PAUSE, id -> pause(text(id)));
    nodes.serve(
        RESUME,
        id ->
            Futures.all(pauses(text(id)).stream().map(ShardPause::end).toList())
                .thenApplyAsync(all -> DONE));
    nodes.serve(
        KEEP,
        id ->
            CompletableFuture.completedFuture(text(id))
                .thenApply(this::pauses)
                .thenApply(kept -> DONE));
    nodes.serve(
        DROP,
        id -> CompletableFuture.supplyAsync(() -> held.drop(text(id))).thenApply(dropped -> DONE));
    nodes.serve(
        READ,
        range -> CompletableFuture.supplyAsync(() -> read(ReportCodec.unpack(range, Range.class))));
  }

  static String text(byte[] id) {
    return new String(id, StandardCharsets.UTF_8);
  }

  private CompletableFuture<byte[]> pause(String id) {
    List<ShardPause> pauses = nodes.led().stream().map(ShardPause::of).toList();
    held.put(id, pauses);
    return ClusterCalls.all(
            pauses.stream()
                .map(
                    pause ->
                        pause
                            .image()
                            .thenApply(
                                image ->
                                    List.of(
                                        new Image(
                                            nodes.self(), pause.shard(), image.size(), encrypted))))
                .toList())
        .thenApplyAsync(ReportCodec::pack);
  }

  private List<ShardPause> pauses(String id) {
    List<ShardPause> pauses = held.use(id);
    if (pauses == null) {
      throw new IllegalStateException(
          "node " + nodes.self() + " no longer has its part of the backup");
    }
    return pauses;
  }

  private byte[] read(Range range) {
    return pauses(range.id).stream()
        .filter(pause -> pause.shard().equals(range.shard))
        .findAny()
        .orElseThrow()
        .image()
        .join()
        .read(range.from, range.length);
  }

  private static void release(ShardPause pause) {
    Futures.whenDone(
        pause.end(), (done, failure) -> Futures.onSuccess(pause.image(), JournalImage::release));
  }
}
