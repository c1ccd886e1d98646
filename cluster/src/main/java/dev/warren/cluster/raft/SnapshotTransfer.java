package dev.warren.cluster.raft;

import dev.warren.cluster.net.LinkSet;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.net.Service;
import dev.warren.codec.record.RecordCodec;
import dev.warren.storage.JournalCopy;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Serves this node's journals to the nodes that fetch snapshots, and sends this node's own requests
 * for them.
 */
public final class SnapshotTransfer {
  /**
   * Asks for a journal's manifest, or for one part. A part is refused if the journal's lineage has
   * changed.
   */
  record Read(String group, @Nullable String lineage, JournalCopy.@Nullable Part part) {}

  final Executor worker;
  private final LinkSet linkSet;
  private final long startedAtNs;
  private final Map<String, GroupFiles> served = new ConcurrentHashMap<>();

  public SnapshotTransfer(LinkSet linkSet, Platform platform) {
    this.linkSet = linkSet;
    startedAtNs = platform.nanoTime();
    worker = platform.newWorker("copies");
    linkSet.offer(
        Service.READ_JOURNAL,
        request ->
            CompletableFuture.supplyAsync(
                () -> read(RecordCodec.fromBytes(request, Read.class)), worker));
  }

  long startedAtNs() {
    return startedAtNs;
  }

  void serve(GroupFiles files) {
    served.put(files.definition().name(), files);
  }

  /** Pins no segment. If one is reclaimed meanwhile, the fetcher resumes from a newer manifest. */
  private byte[] read(Read read) {
    GroupFiles files = served.get(read.group);
    try {
      if (files == null) {
        throw new IOException("this node has no copy of group " + read.group);
      }
      String lineage = read.lineage == null ? files.lineage() : read.lineage;
      byte[] bytes =
          read.part == null
              ? JournalCopy.manifestOf(files.journal(), files.disk().encryption())
              : JournalCopy.read(files.journal(), read.part, files.disk().encryption());
      if (!lineage.equals(files.lineage())) {
        throw new IOException("this node's own copy has been replaced");
      }
      return read.part != null
          ? bytes
          : ByteBufUtil.getBytes(
              Unpooled.wrappedBuffer(lineage.getBytes(StandardCharsets.US_ASCII), bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  CompletableFuture<byte[]> ask(String node, Read read) {
    return linkSet.call(node, Service.READ_JOURNAL, RecordCodec.toBytes(read));
  }
}
