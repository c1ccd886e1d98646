package dev.warren.cluster;

import dev.warren.broker.SingleNode;
import dev.warren.broker.port.RecordCodec;
import dev.warren.cluster.net.Founding;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.storage.Damage;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.DataDirectory;
import dev.warren.storage.Directories;
import dev.warren.storage.Disk;
import dev.warren.storage.Inspection;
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
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who this node is in its cluster, and which groups it has run, as kept in its data directory. */
public final class Membership {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
  private static final String IDENTITY = "identity";
  private static final String SET_ASIDE_PREFIX = "cluster.damaged-";

  /** Becomes the cluster's directory with the founding. Until then, the data is a single node's. */
  private static final String FORMING = "cluster.forming";

  /**
   * The stored form.
   *
   * @param id stands for everything that this node has acknowledged, and goes when any of that does
   * @param alone set by a recovery, until the lost members have been dismissed
   */
  public record Stored(
      String name,
      String id,
      @Nullable Founding founding,
      long boot,
      List<GroupFiles.Started> groups,
      boolean alone) {}

  private final Path data;
  private final Disk disk;
  private volatile Stored stored;

  private Membership(Path data, Disk disk, Stored stored) {
    this.data = data;
    this.disk = disk;
    this.stored = stored;
  }

  /** Reads and checks what is stored. What is damaged is set aside, and the node starts afresh. */
  static Membership open(DataDirectory directory, String name) throws IOException {
    Membership membership;
    try {
      membership = read(directory);
    } catch (DamagedJournalException damage) {
      membership = null;
      setAside(directory, damage);
    }
    if (membership == null) {
      var fresh = new Stored(name, UUID.randomUUID().toString(), null, 0, List.of(), false);
      membership = new Membership(directory.path(), directory, fresh);
    }
    Stored was = membership.stored;
    if (was.founding != null && !was.name.equals(name)) {
      throw new IOException(
          "%s belongs to node %s, and node.name is %s".formatted(directory.path(), was.name, name));
    }
    long boot = Math.max(was.boot + 1, System.currentTimeMillis());
    membership.save(new Stored(name, was.id, was.founding, boot, was.groups, was.alone));
    return membership;
  }

  static @Nullable Membership read(DataDirectory directory) throws IOException {
    Path root = rootOf(directory.path());
    if (!Files.exists(root)
        || (root.endsWith(FORMING) && !Snapshots.state(root.resolve(IDENTITY)).isReadable())) {
      return null;
    }
    Snapshots.verify(root.resolve(IDENTITY));
    Stored stored = RecordCodec.read(Snapshots.state(root.resolve(IDENTITY)), Stored.class);
    Membership membership = new Membership(directory.path(), directory, stored);
    membership.files().check(stored.groups);
    return membership;
  }

  /** Lists the damage in a stopped member's data, and changes nothing. */
  public static List<Damage> inspect(Path data) throws IOException {
    Closeable lock = DataDirectory.lockToRead(data);
    try (lock) {
      Inspection identity = new Inspection(rootOf(data).resolve(IDENTITY));
      List<Damage> found = new ArrayList<>(identity.damage());
      if (found.isEmpty()) {
        GroupFiles files = new GroupFiles(rootOf(data), Disk.UNWATCHED, group -> {});
        for (GroupFiles.Started group : RecordCodec.read(identity.state(), Stored.class).groups) {
          found.addAll(files.inspect(group.name()));
        }
      }
      return found;
    }
  }

  private static Path rootOf(Path data) {
    Path formed = data.resolve(SingleNode.CLUSTER_DIRECTORY);
    return Files.exists(formed) ? formed : data.resolve(FORMING);
  }

  private static void setAside(DataDirectory directory, DamagedJournalException damage)
      throws IOException {
    Path aside = directory.path().resolve(SET_ASIDE_PREFIX + Instant.now().getEpochSecond());
    Files.move(rootOf(directory.path()), aside, StandardCopyOption.ATOMIC_MOVE);
    directory.forceDirectory(directory.path());
    LOG.error(
        "Found {}. This node's copy is set aside in {}, and it rejoins as a new member. Delete that directory once it has caught up",
        damage.getMessage(),
        aside);
  }

  /** Whether this node has set a member's data aside. It must then found no cluster. */
  boolean hasFormerData() throws IOException {
    return Directories.list(data).stream()
        .anyMatch(path -> path.getFileName().toString().startsWith(SET_ASIDE_PREFIX));
  }

  Stored stored() {
    return stored;
  }

  Member member(InetSocketAddress address) {
    return new Member(stored.name, stored.id, address.getHostString(), address.getPort());
  }

  GroupFiles files() {
    return new GroupFiles(data.resolve(SingleNode.CLUSTER_DIRECTORY), disk, this::add);
  }

  synchronized void join(Founding founding) throws IOException {
    amend(founding, stored.groups, stored.alone);
    Files.move(
        rootOf(data), data.resolve(SingleNode.CLUSTER_DIRECTORY), StandardCopyOption.ATOMIC_MOVE);
    disk.forceDirectory(data);
  }

  private synchronized void add(GroupFiles.Started group) throws IOException {
    amend(
        stored.founding,
        Stream.concat(stored.groups.stream(), Stream.of(group)).toList(),
        stored.alone);
  }

  synchronized void setAlone(Founding founding, boolean alone) throws IOException {
    amend(founding, stored.groups, alone);
  }

  private void amend(@Nullable Founding founding, List<GroupFiles.Started> groups, boolean alone)
      throws IOException {
    save(new Stored(stored.name, stored.id, founding, stored.boot, groups, alone));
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
