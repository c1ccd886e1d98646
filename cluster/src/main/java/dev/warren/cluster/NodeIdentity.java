package dev.warren.cluster;

import dev.warren.broker.node.SingleNode;
import dev.warren.cluster.net.ClusterOrigin;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.cluster.upgrade.OldGroup;
import dev.warren.codec.record.RecordCodec;
import dev.warren.codec.record.Tag;
import dev.warren.concurrent.LogEvents;
import dev.warren.queues.journal.ShardSizes;
import dev.warren.storage.Damage;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.DataDirectory;
import dev.warren.storage.Directories;
import dev.warren.storage.Disk;
import dev.warren.storage.Encryption;
import dev.warren.storage.Inspection;
import dev.warren.storage.MasterKeys;
import dev.warren.storage.Snapshots;
import io.netty.buffer.Unpooled;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This node's name, its id, its cluster and the Raft groups that it has run, as stored in its data
 * directory.
 */
public final class NodeIdentity {
  private static final String IDENTITY = "identity";

  /**
   * Is renamed to the cluster's directory once the node joins. Until then, the data is a single
   * node's.
   */
  private static final String FORMING = "cluster.forming";

  /**
   * The stored form.
   *
   * @param id changes whenever the node loses anything that it has acknowledged
   * @param alone set by a {@link ForcedRecovery}, until the lost members have been dismissed
   */
  @Tag("Stored")
  record Stored(
      @Tag("name") String name,
      @Tag("id") String id,
      @Tag("founding") @Nullable ClusterOrigin origin,
      @Tag("boot") long boot,
      @Tag("groups") List<GroupFiles.Definition> groups,
      @Tag("alone") boolean alone) {}

  private final Path data;
  private final Disk disk;
  private volatile Stored stored;

  private NodeIdentity(Path data, Disk disk, Stored stored) {
    this.data = data;
    this.disk = disk;
    this.stored = stored;
  }

  /**
   * Reads or creates the identity. If it or a vote is damaged, all data is set aside and the node
   * starts afresh.
   */
  static NodeIdentity open(Path data, Disk disk, String name, long nowMs) throws IOException {
    NodeIdentity identity;
    try {
      identity = read(data, disk);
    } catch (DamagedJournalException damage) {
      identity = null;
      setAside(data, disk, damage);
    }
    if (identity == null) {
      var fresh = new Stored(name, UUID.randomUUID().toString(), null, 0, List.of(), false);
      identity = new NodeIdentity(data, disk, fresh);
    }
    Stored was = identity.stored;
    if (was.origin != null && !was.name.equals(name)) {
      throw new IOException(
          "%s belongs to node %s, and node.name is %s".formatted(data, was.name, name));
    }
    long boot = Math.max(was.boot + 1, nowMs);
    identity.save(new Stored(name, was.id, was.origin, boot, was.groups, was.alone));
    return identity;
  }

  static @Nullable NodeIdentity read(Path data, Disk disk) throws IOException {
    Path root = rootOf(data);
    if (!Files.exists(root)
        || (root.endsWith(FORMING)
            && !Snapshots.state(root.resolve(IDENTITY), disk.encryption()).isReadable())) {
      return null;
    }
    Snapshots.verify(root.resolve(IDENTITY), disk.encryption());
    Stored stored =
        RecordCodec.read(Snapshots.state(root.resolve(IDENTITY), disk.encryption()), Stored.class);
    NodeIdentity identity = new NodeIdentity(data, disk, stored);
    if (OldGroup.anyIn(root)) {
      identity.upgrade(root);
    }
    Set<Path> known = new HashSet<>();
    for (GroupFiles.Definition group : stored.groups) {
      GroupFiles files = new GroupFiles(root, group, disk);
      // A node that has forgotten a vote could give it twice, so it must not go on as itself.
      files.vote();
      known.add(files.directory());
    }
    for (Path directory : Directories.list(GroupFiles.groupsIn(root))) {
      if (!known.contains(directory)) {
        Directories.deleteTree(directory);
      }
    }
    return identity;
  }

  private void upgrade(Path root) throws IOException {
    // An older Warren must refuse the directory from here on, and not take it for damaged.
    save(stored);
    for (GroupFiles.Definition group : stored.groups) {
      OldGroup old = new OldGroup(root, group, disk);
      if (old.exists()) {
        old.convert(Replicas.segmentBytes(group.name(), ShardSizes.REPLICATED));
      }
    }
    OldGroup.deleteLeftovers(root);
  }

  /** Lists the damage in a stopped member's data, and changes nothing. */
  public static List<Damage> inspect(Path data, MasterKeys keys) throws IOException {
    Closeable lock = DataDirectory.lockToRead(data);
    try (lock) {
      Disk disk = Disk.unwatched(Encryption.read(data, keys));
      Inspection identity = new Inspection(rootOf(data).resolve(IDENTITY), disk.encryption());
      List<Damage> found = new ArrayList<>(identity.damage());
      if (found.isEmpty()) {
        for (GroupFiles.Definition group :
            RecordCodec.read(identity.state(), Stored.class).groups) {
          OldGroup old = new OldGroup(rootOf(data), group, disk);
          found.addAll(
              old.exists() ? old.inspect() : new GroupFiles(rootOf(data), group, disk).inspect());
        }
      }
      found.addAll(disk.encryption().inspect());
      return found;
    }
  }

  private static Path rootOf(Path data) {
    Path formed = data.resolve(SingleNode.CLUSTER_DIRECTORY);
    return Files.exists(formed) ? formed : data.resolve(FORMING);
  }

  private static void setAside(Path data, Disk disk, DamagedJournalException damage)
      throws IOException {
    Path aside = data.resolve(DataDirectory.SET_ASIDE_PREFIX + Instant.now().getEpochSecond());
    Files.move(rootOf(data), aside, StandardCopyOption.ATOMIC_MOVE);
    disk.forceDirectory(data);
    LogEvents.of("storage.damaged")
        .error(
            "Found {}. This node's copy is set aside in {}, and it rejoins as a new member. Delete that directory once it has caught up",
            damage.getMessage(),
            aside);
  }

  /** Returns whether this node has set a member's data aside. It must then not create a cluster. */
  boolean hasFormerData() throws IOException {
    return !DataDirectory.setAsideIn(data).isEmpty();
  }

  Stored stored() {
    return stored;
  }

  Member member(InetSocketAddress address) {
    return new Member(stored.name, stored.id, address.getHostString(), address.getPort());
  }

  String peerId() {
    return Member.peerId(stored.name, stored.id);
  }

  /** Returns the files of a group, and creates them if this node has not run it yet. */
  synchronized GroupFiles filesOf(GroupFiles.Definition group) throws IOException {
    GroupFiles.Definition known =
        stored.groups.stream()
            .filter(each -> each.name().equals(group.name()))
            .findAny()
            .orElse(null);
    GroupFiles files = new GroupFiles(rootOf(data), known == null ? group : known, disk);
    if (known == null) {
      files.create();
      update(
          stored.origin,
          Stream.concat(stored.groups.stream(), Stream.of(group)).toList(),
          stored.alone);
    }
    return files;
  }

  synchronized void join(ClusterOrigin origin) throws IOException {
    update(origin, stored.groups, stored.alone);
    Files.move(
        rootOf(data), data.resolve(SingleNode.CLUSTER_DIRECTORY), StandardCopyOption.ATOMIC_MOVE);
    disk.forceDirectory(data);
  }

  synchronized void setAlone(ClusterOrigin origin, boolean alone) throws IOException {
    update(origin, stored.groups, alone);
  }

  private void update(
      @Nullable ClusterOrigin origin, List<GroupFiles.Definition> groups, boolean alone)
      throws IOException {
    save(new Stored(stored.name, stored.id, origin, stored.boot, groups, alone));
  }

  private void save(Stored changed) throws IOException {
    Path root = rootOf(data);
    Snapshots.save(
        root.resolve(IDENTITY), Unpooled.wrappedBuffer(RecordCodec.toBytes(changed)), disk);
    disk.forceDirectory(root);
    disk.forceDirectory(data);
    stored = changed;
  }
}
