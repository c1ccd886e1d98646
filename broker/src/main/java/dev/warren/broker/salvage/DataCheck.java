package dev.warren.broker.salvage;

import dev.warren.broker.node.LocalShards;
import dev.warren.broker.node.SingleNode;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyDescription;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.journal.ShardSizes;
import dev.warren.queues.state.SalvagedQueues;
import dev.warren.storage.DataDirectory;
import dev.warren.storage.Directories;
import dev.warren.storage.Disk;
import dev.warren.storage.Encryption;
import dev.warren.storage.Inspection;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import dev.warren.storage.LogLines;
import dev.warren.storage.MasterKeys;
import dev.warren.storage.PrivateFiles;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Verifies or salvages the data directory of a stopped single node. It changes nothing there. */
public final class DataCheck {
  /** The virtual host for queues whose definitions are lost. Nobody has permissions in it. */
  private static final String ORPHANS_VHOST = "salvaged";

  private static final int RESIDENT_ENTRIES = ShardSizes.DEFAULT.residentEntries();

  private final Path data;
  private final Encryption encryption;
  private final Path scratch;
  private final CheckReport report;
  private final @Nullable DataDirectory target;
  private final Topology topology = new Topology();
  private boolean topologyHasGaps;

  private DataCheck(
      Path data,
      Encryption encryption,
      Path scratch,
      CheckReport report,
      @Nullable DataDirectory target) {
    this.data = data;
    this.encryption = encryption;
    this.scratch = scratch;
    this.report = report;
    this.target = target;
  }

  public static void verify(Path data, MasterKeys keys, CheckReport report) throws IOException {
    Closeable lock = lock(data);
    try (lock) {
      Encryption encryption = Encryption.read(data, keys);
      Path scratch = Files.createTempDirectory("warren-verify");
      try {
        new DataCheck(data, encryption, scratch, report, null).run();
      } finally {
        Directories.deleteTree(scratch);
      }
    }
  }

  /** Writes all that is intact to a new data directory, which gets a data key of its own. */
  public static void salvage(
      Path data, MasterKeys keys, Path to, MasterKeys newKeys, CheckReport report)
      throws IOException {
    Closeable lock = lock(data);
    try (lock) {
      requireUnused(data, to);
      Encryption encryption = Encryption.read(data, keys);
      try (DataDirectory target = DataDirectory.open(to, newKeys)) {
        Path scratch = target.path().resolve(SingleNode.UNFINISHED_SALVAGE);
        PrivateFiles.createDirectories(scratch);
        target.forceDirectory(target.path());
        new DataCheck(data, encryption, scratch, report, target).run();
        LogLines.copyAll(data, encryption, target);
        Directories.deleteTree(scratch, target);
      }
    }
  }

  private static Closeable lock(Path data) throws IOException {
    if (!Files.isDirectory(data.resolve(SingleNode.TOPOLOGY_DIRECTORY))
        && !Files.isDirectory(data.resolve(SingleNode.SHARDS_DIRECTORY))) {
      throw new IOException(data + " is not a Warren data directory, or cannot be read");
    }
    SingleNode.requireFinished(data);
    return DataDirectory.lockToRead(data);
  }

  private static void requireUnused(Path data, Path to) throws IOException {
    Path existing = to.toAbsolutePath().normalize();
    while (!Files.exists(existing)) {
      existing = Objects.requireNonNull(existing.getParent());
    }
    if (existing.toRealPath().startsWith(data.toRealPath())) {
      throw new IOException(to + " lies within " + data + ", which must stay as it is");
    }
    Directories.requireEmpty(to);
  }

  private void run() throws IOException {
    report.damage(encryption.inspect());
    readTopology();
    Map<String, List<QueueDefinition>> shards = new TreeMap<>();
    for (Path shard : Directories.list(data.resolve(SingleNode.SHARDS_DIRECTORY))) {
      if (Inspection.hasFiles(shard)) {
        shards.put(LocalShards.nameOf(shard), new ArrayList<>());
      }
    }
    for (var queue : topology.queues()) {
      shards
          .computeIfAbsent(queue.definition().shard(), name -> new ArrayList<>())
          .add(queue.definition());
    }
    for (var shard : shards.entrySet()) {
      checkShard(shard.getKey(), shard.getValue());
    }
    if (target != null) {
      writeTopology(target);
    }
    report.sum();
  }

  private void readTopology() throws IOException {
    Path directory = data.resolve(SingleNode.TOPOLOGY_DIRECTORY);
    Inspection journal = new Inspection(directory, encryption);
    topology.apply(Change.readAll(journal.state()));
    topologyHasGaps = !journal.hasCheckpoint();
    journal.replay(
        new Inspection.Visitor() {
          @Override
          public void commands(ByteBuf bytes, int start, int end, long base) {
            topology.apply(Change.readAll(Unpooled.copiedBuffer(bytes.slice(start, end - start))));
          }

          @Override
          public void gap(long maxBytes) {
            topologyHasGaps = true;
          }
        });
    topology.apply(List.of(new Change.DropTransient()));
    if (!topology.users().isEmpty()) {
      // Without this, the default user would be created again.
      topology.apply(List.of(new Change.Seeded()));
    }
    report.journal(directory, journal);
    if (topologyHasGaps) {
      report.topologyGaps();
    }
  }

  private void checkShard(String name, List<QueueDefinition> defined) throws IOException {
    Path directory = LocalShards.journalOf(data.resolve(SingleNode.SHARDS_DIRECTORY), name);
    Inspection journal = new Inspection(directory, encryption);
    try (Journal overlay =
        journal.overlay(
            LocalShards.journalOf(scratch, name), options(Disk.unwatched(encryption)))) {
      SalvagedQueues salvaged =
          SalvagedQueues.of(journal, overlay, topology::queue, defined, RESIDENT_ENTRIES);
      report.journal(directory, journal);
      if (salvaged.hasGaps()) {
        report.shardGaps(journal.hasCheckpoint(), defined);
      }
      List<Long> kept = account(name, salvaged, defined);
      if (target != null) {
        Path copy = LocalShards.journalOf(target.path().resolve(SingleNode.SHARDS_DIRECTORY), name);
        try (Journal fresh = Journal.open(copy, options(target))) {
          salvaged.copyTo(fresh, kept, RESIDENT_ENTRIES);
        }
      }
    }
  }

  /** Reports on each queue that has not been deleted, and returns those. */
  private List<Long> account(String shard, SalvagedQueues salvaged, List<QueueDefinition> defined) {
    Set<Long> ids = new LinkedHashSet<>();
    defined.stream().sorted(Comparator.comparing(CheckReport::name)).forEach(q -> ids.add(q.id()));
    ids.addAll(salvaged.queueIds());
    List<Long> kept = new ArrayList<>();
    for (long id : ids) {
      if (id > 0 && topologyHasGaps && topology.queue(id) == null && salvaged.messages(id) > 0) {
        adopt(id, shard, salvaged);
      }
      var queue = topology.queue(id);
      if (queue != null || id <= 0) {
        kept.add(id);
        report.queue(
            queue == null
                ? "messages on their way between queues"
                : CheckReport.name(queue.definition()),
            id,
            salvaged);
      }
    }
    return kept;
  }

  private void adopt(long id, String shard, SalvagedQueues salvaged) {
    QueueDefinition queue =
        new QueueDefinition(
            id,
            ORPHANS_VHOST,
            "queue-" + Long.toHexString(id),
            QueueDefinition.Role.ORDINARY,
            salvaged.isStream(id) ? QueueType.STREAM : QueueType.CLASSIC,
            true,
            false,
            null,
            FieldTable.EMPTY,
            shard);
    if (topology.vhost(ORPHANS_VHOST) == null) {
      topology.apply(List.of(new Change.PutVhost(VhostDefinition.named(ORPHANS_VHOST))));
    }
    topology.apply(List.of(new Change.AddQueue(queue)));
    report.adopted(queue, salvaged.messages(id));
  }

  private void writeTopology(DataDirectory to) throws IOException {

    try (Journal journal =
        Journal.open(to.path().resolve(SingleNode.TOPOLOGY_DIRECTORY), options(to))) {
      journal.checkpointNow(TopologyDescription.encoded(topology));
    }
  }

  private static JournalOptions options(Disk disk) {
    return JournalOptions.inline(ShardSizes.DEFAULT.segmentBytes(), disk);
  }
}
