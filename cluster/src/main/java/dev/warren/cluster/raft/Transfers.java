package dev.warren.cluster.raft;

import dev.warren.broker.port.RecordCodec;
import dev.warren.broker.shard.LogPlace;
import dev.warren.cluster.net.Lane;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Service;
import dev.warren.storage.Directories;
import dev.warren.storage.PrivateFiles;
import dev.warren.storage.Snapshots;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies a group's snapshot from its leader, a megabyte at a time, and serves such copies. */
public final class Transfers {
  private static final Logger LOG = LoggerFactory.getLogger(Transfers.class);
  private static final int CHUNK_BYTES = 1 << 20;
  private static final int CHUNKS_AHEAD = 4;
  private static final long TIMEOUT_MS = 30_000;
  private static final long RETRY_NS = TimeUnit.SECONDS.toNanos(2);
  private static final long ABANDONED_NS = TimeUnit.MILLISECONDS.toNanos(TIMEOUT_MS);

  /** A pinned snapshot. Its checkpoint is the last part. */
  public record Offer(String id, List<Snapshots.Part> parts) {}

  public record Read(String offer, int part, long offset) {}

  private record Pinned(String group, Offer offer, long lastReadNs) {}

  private final Network network;
  private final GroupFiles files;
  private final Map<String, Pinned> pinned = new ConcurrentHashMap<>();

  Transfers(Network network, GroupFiles files, Executor workers) {
    this.network = network;
    this.files = files;
    network.offer(
        Service.OFFER_SNAPSHOT,
        group -> Calls.on(workers, () -> offer(new String(group, StandardCharsets.UTF_8))));
    network.offer(
        Service.READ_SNAPSHOT,
        in -> Calls.on(workers, () -> read(RecordCodec.fromBytes(in, Read.class))));
  }

  private byte[] offer(String group) throws IOException {
    String id = UUID.randomUUID().toString();
    Offer offer = new Offer(id, Snapshots.pin(files.journal(group), files.pinned().resolve(id)));
    pinned.put(id, new Pinned(group, offer, System.nanoTime()));
    return RecordCodec.toBytes(offer);
  }

  private byte[] read(Read read) throws IOException {
    Pinned known =
        pinned.computeIfPresent(
            read.offer, (id, was) -> new Pinned(was.group, was.offer, System.nanoTime()));
    if (known == null) {
      throw new IOException("that snapshot is no longer offered");
    }
    Snapshots.Part part = known.offer.parts.get(read.part);
    ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(CHUNK_BYTES, part.bytes() - read.offset));
    try (FileChannel file =
        FileChannel.open(files.pinned().resolve(read.offer).resolve(part.path()))) {
      file.read(chunk, read.offset);
    }
    if (read.part == known.offer.parts.size() - 1
        && read.offset + chunk.position() == part.bytes()) {
      unpin(read.offer);
    }
    return Arrays.copyOf(chunk.array(), chunk.position());
  }

  private void unpin(String id) throws IOException {
    if (pinned.remove(id) != null) {
      Directories.deleteTree(files.pinned().resolve(id));
    }
  }

  boolean isOffering(String group) {
    return pinned.values().stream().anyMatch(each -> each.group.equals(group));
  }

  void unpinAbandoned() throws IOException {
    for (Pinned each : pinned.values()) {
      if (System.nanoTime() - each.lastReadNs > ABANDONED_NS) {
        unpin(each.offer.id);
      }
    }
  }

  /**
   * Leaves a synced and verified snapshot, up to this entry or later, in the group's incoming
   * directory.
   */
  void fetch(String group, String from, long leastIndex) throws IOException {
    byte[] request = group.getBytes(StandardCharsets.UTF_8);
    Offer offer = RecordCodec.fromBytes(call(from, Service.OFFER_SNAPSHOT, request), Offer.class);
    long megabytes = offer.parts.stream().mapToLong(Snapshots.Part::bytes).sum() / 1_000_000;
    LOG.info("Catching up: copying {} MB of group {} from node {}", megabytes, group, from);
    Path incoming = files.incoming(group);
    Directories.deleteTree(incoming);
    try {
      for (int part = 0; part < offer.parts.size(); part++) {
        fetchPart(from, offer, part, incoming);
      }
      Snapshots.verify(incoming);
      if (LogPlace.atEndOf(Snapshots.state(incoming)).index() < leastIndex) {
        throw new IOException("the snapshot of node " + from + " is too old");
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("The copy of group {} failed, and will start again: {}", group, e.toString());
      Directories.deleteTree(incoming);
      // Ratis asks again at once, and each try pins files on the leader.
      LockSupport.parkNanos(RETRY_NS);
      throw e;
    }
    LOG.info("Copied group {}", group);
  }

  private void fetchPart(String from, Offer offer, int index, Path incoming) throws IOException {
    Snapshots.Part part = offer.parts.get(index);
    Path path = incoming.resolve(part.path()).normalize();
    if (!path.startsWith(incoming) || !files.disk().hasRoomFor(part.bytes())) {
      throw new IOException("there is no room for " + path);
    }
    Path directory = Objects.requireNonNull(path.getParent());
    PrivateFiles.createDirectories(directory);
    // The last read of the last part ends the offer, so none may be served after it.
    int ahead = index == offer.parts.size() - 1 ? 1 : CHUNKS_AHEAD;
    Deque<CompletableFuture<byte[]>> reads = new ArrayDeque<>();
    try (FileChannel file = PrivateFiles.create(path)) {
      for (long asked = 0; file.position() < part.bytes(); ) {
        for (; asked < part.bytes() && reads.size() < ahead; asked += CHUNK_BYTES) {
          byte[] read = RecordCodec.toBytes(new Read(offer.id, index, asked));
          reads.add(network.call(from, Lane.DATA, Service.READ_SNAPSHOT, read));
        }
        ByteBuffer chunk = ByteBuffer.wrap(Calls.await(reads.removeFirst(), TIMEOUT_MS));
        if (chunk.remaining() < Math.min(CHUNK_BYTES, part.bytes() - file.position())) {
          throw new IOException(part.path() + " is cut short on node " + from);
        }
        while (chunk.hasRemaining()) {
          file.write(chunk);
        }
      }
      files.disk().force(path, file);
    }
    files.disk().forceDirectory(directory);
  }

  private byte[] call(String node, Service service, byte[] request) throws IOException {
    return Calls.await(network.call(node, Lane.DATA, service, request), TIMEOUT_MS);
  }
}
