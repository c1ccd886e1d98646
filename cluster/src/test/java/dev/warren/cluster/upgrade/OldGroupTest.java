package dev.warren.cluster.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.cluster.raft.AppliedPosition;
import dev.warren.cluster.raft.EntryId;
import dev.warren.cluster.raft.EntryTrailer;
import dev.warren.cluster.raft.EntryTrailer.Kind;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.cluster.raft.GroupMembers;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.codec.record.RecordCodec;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.Disk;
import dev.warren.storage.Encryption;
import dev.warren.storage.FailingDisk;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import dev.warren.storage.Position;
import dev.warren.storage.RecordKind;
import dev.warren.storage.Snapshots;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OldGroupTest {
  private static final int SEGMENT_BYTES = 1 << 20;
  private static final List<String> ABC = List.of("a", "b", "c");
  private static final List<String> ABD = List.of("a", "b", "d");
  private static final List<String> ABCD = List.of("a", "b", "c", "d");
  private static final int GROUP = 0;
  private static final int RECORD = 1;
  private static final int NOTHING = 2;

  @TempDir Path temporary;

  @Test
  void aConversionThatIsCutShortAtAnyStepResumes() throws IOException {
    int steps = 0;
    for (boolean crashed = true; crashed; steps++) {
      Node node = shard();
      node.writeLog(
          commands(1, 4, 3, GROUP, "checkpointed"),
          commands(1, 5, 4, GROUP, "one"),
          voters(2, 6, ABC, List.of()),
          commands(2, 7, 0, GROUP, "two"));
      var disk = new FailingDisk();
      var syncsLeft = new AtomicInteger(steps);
      disk.fails = path -> syncsLeft.decrementAndGet() < 0;
      try {
        node.old(disk).convert(SEGMENT_BYTES);
      } catch (IOException | UncheckedIOException crash) {
        assertThat(crash).hasMessageContaining("Input/output error");
      }
      crashed = syncsLeft.get() < 0;
      if (node.old().exists()) {
        assertThat(node.old().inspect()).isEmpty();
        node.old().convert(SEGMENT_BYTES);
      }

      assertThat(node.old().exists()).isFalse();
      assertThat(node.files.inspect()).isEmpty();
      assertThat(node.files.vote()).isEqualTo(new GroupFiles.Vote(3, "b"));
      ByteBuf state = Snapshots.state(node.files.journal(), Encryption.OFF);
      assertThat(AppliedPosition.stateMachinePart(state).toString(UTF_8)).isEqualTo("state");
      assertThat(AppliedPosition.atEndOf(state).applied()).isEqualTo(new EntryId(6, 1));
      assertThat(AppliedPosition.atEndOf(state).members()).isEqualTo(new GroupMembers(6, ABC, ABC));
      assertThat(node.entries())
          .containsExactly(
              entry(text("one"), new EntryTrailer(7, 1, 1, 6, 12, Kind.COMMANDS, false, true)),
              entry(text(""), new EntryTrailer(8, 2, 1, 6, 12, Kind.EMPTY, false, false)),
              entry(text("two"), new EntryTrailer(9, 2, 2, 6, 12, Kind.COMMANDS, false, true)));
    }
    assertThat(steps).isGreaterThan(10);
  }

  @Test
  void piecesAreJoinedAndWhatVersionOneSkippedCountsForNothing() throws IOException {
    Node node = shard();
    node.writeLog(
        commands(1, 5, 9, GROUP, "out of turn"),
        commands(1, 6, 4, NOTHING, "sp"),
        commands(1, 7, 9, GROUP, "out of turn"),
        commands(1, 8, 5, RECORD, "lit"),
        commands(1, 9, 6, NOTHING, "never ended"),
        voters(2, 10, ABC, List.of()),
        commands(2, 11, 0, GROUP, "next"));
    node.old().convert(SEGMENT_BYTES);
    assertThat(node.entries())
        .containsExactly(
            entry(text(""), new EntryTrailer(7, 1, 1, 6, 11, Kind.EMPTY, false, false)),
            entry(text(""), new EntryTrailer(8, 1, 1, 6, 12, Kind.COMMANDS, true, true)),
            entry(text(""), new EntryTrailer(9, 1, 1, 6, 12, Kind.COMMANDS, true, true)),
            entry(text("split"), new EntryTrailer(10, 1, 1, 6, 12, Kind.COMMANDS, true, true)),
            entry(text(""), new EntryTrailer(11, 1, 1, 6, 12, Kind.COMMANDS, true, true)),
            entry(text(""), new EntryTrailer(12, 2, 1, 6, 12, Kind.EMPTY, false, false)),
            entry(text("next"), new EntryTrailer(13, 2, 2, 6, 12, Kind.COMMANDS, false, true)));
  }

  @Test
  void aReplacementOfAVoterBecomesAnAdditionAndARemoval() throws IOException {
    Node node = shard();
    node.writeLog(voters(1, 5, ABD, ABC), voters(1, 6, ABD, List.of()));
    node.old().convert(SEGMENT_BYTES);
    assertThat(
            AppliedPosition.atEndOf(Snapshots.state(node.files.journal(), Encryption.OFF))
                .members()
                .voters())
        .isEqualTo(ABC);
    assertThat(node.entries())
        .containsExactly(
            entry(
                change(ABCD, "d", false),
                new EntryTrailer(7, 1, 1, 6, 11, Kind.MEMBERS, false, false)),
            entry(
                change(ABD, "c", true),
                new EntryTrailer(8, 1, 1, 7, 11, Kind.MEMBERS, false, false)));
  }

  @Test
  void aProposalThatWasBrokenOffIsDropped() throws IOException {
    Node node = new Node(TopologyGroup.NAME);
    Snapshots.save(node.files.journal(), checkpointed(), Disk.UNWATCHED);
    node.writeLog(part(5, 0, false, "lost"), part(6, 0, false, "a"), part(7, 1, true, "b"));
    node.old().convert(SEGMENT_BYTES);
    assertThat(node.entries())
        .containsExactly(
            entry(
                framed(false, "lost"),
                new EntryTrailer(7, 1, 1, 6, 11, Kind.COMMANDS, true, false)),
            entry(
                framed(false, "").writeBytes(framed(false, "a")),
                new EntryTrailer(8, 1, 1, 6, 11, Kind.COMMANDS, true, false)),
            entry(
                framed(true, "b"), new EntryTrailer(9, 1, 1, 6, 11, Kind.COMMANDS, false, false)));
  }

  @Test
  void aTornTailIsNoDamage() throws IOException {
    for (int length : new int[] {4096, 16_384}) {
      Node node = shard();
      Path log =
          node.writeLog(
              commands(1, 5, 4, GROUP, "one"), commands(1, 6, 5, GROUP, "x".repeat(9000)));
      Files.write(log, Arrays.copyOf(Arrays.copyOf(Files.readAllBytes(log), 4096), length));
      assertThat(node.old().inspect()).isEmpty();
      node.old().convert(SEGMENT_BYTES);
      assertThat(node.files.inspect()).isEmpty();
      assertThat(node.entries()).hasSize(1);
    }
  }

  @Test
  void anyFlippedByteOfALogIsDamage() throws IOException {
    Node node = shard();
    Path log = node.writeLog(commands(1, 5, 4, GROUP, "one"), commands(1, 6, 5, GROUP, "two"));
    byte[] sound = Files.readAllBytes(log);
    for (int at = 0; at < sound.length; at++) {
      byte[] bytes = Arrays.copyOf(sound, 8192);
      bytes[at] ^= (byte) 0x81;
      Files.write(log, bytes);
      assertThat(node.old().inspect()).as("byte %d", at).hasSize(1);
    }
    node.old().convert(SEGMENT_BYTES);
    assertThat(node.entries()).as("the sound part").hasSize(1);
    assertThat(node.files.inspect()).singleElement().asString().contains("has not been repaired");
  }

  @Test
  void missingEntriesAndAMissingVoteAreDamage() throws IOException {
    Node node = shard();
    node.writeLog(commands(1, 6, 5, GROUP, "two"));
    assertThat(node.old().inspect()).singleElement().asString().contains("are missing");
    Files.delete(node.ratis.resolve("raft-meta"));
    assertThatThrownBy(() -> node.old().convert(SEGMENT_BYTES))
        .isInstanceOf(DamagedJournalException.class);
  }

  /** Its journal goes on after the checkpoint. */
  private Node shard() throws IOException {
    Node node = new Node("a,b,c");
    try (Journal journal = node.open()) {
      ByteBuf out = journal.append(RecordKind.COMMANDS, 4);
      node.live = journal.appendBase() + out.writerIndex();
      out.writeBytes(text("live"));
      journal.segments().retain(node.live, 4);
      journal.checkpointNow(checkpointed());
      journal.append(RecordKind.COMMANDS, 11).writeBytes(text("uncommitted"));
      journal.rollSegment(1);
      journal.syncNow();
    }
    return node;
  }

  /** At entry 4 of term 1, with 4 as the next number and 9 as the topology's index. */
  private static ByteBuf checkpointed() {
    return text("state").writeLong(1).writeLong(4).writeLong(4).writeLong(9).writeLong(-1);
  }

  private final class Node {
    final Path cluster = Files.createTempDirectory(temporary, "cluster");
    final GroupFiles files;
    final Path ratis;
    long live;

    Node(String group) throws IOException {
      files = new GroupFiles(cluster, new GroupFiles.Definition(group, ABC), Disk.UNWATCHED);
      ratis = cluster.resolve("raft").resolve(files.directory().getFileName()).resolve("current");
      Files.createDirectories(ratis);
      Files.writeString(ratis.resolve("raft-meta"), "#\nvotedFor=b\nterm=3\n");
      Files.write(
          ratis.resolve("raft-meta.conf"), ByteBufUtil.getBytes(voters(1, 0, ABC, List.of())));
    }

    OldGroup old() {
      return old(new FailingDisk());
    }

    OldGroup old(Disk disk) {
      return new OldGroup(cluster, files.definition(), disk);
    }

    Journal open() throws IOException {
      Disk disk = new FailingDisk();
      return Journal.open(
          files.journal(),
          new JournalOptions(SEGMENT_BYTES, disk, Runnable::run, Runnable::run, () -> {}, e -> {}));
    }

    Path writeLog(ByteBuf... entries) throws IOException {
      ByteBuf out = text("RaftLog1");
      Path file = ratis.resolve("log_inprogress_" + new Protobuf(entries[0]).number(2));
      for (ByteBuf entry : entries) {
        ByteBuf framed = delimited(Unpooled.buffer(), entry);
        CRC32C crc = new CRC32C();
        crc.update(framed.nioBuffer());
        out.writeBytes(framed).writeInt((int) crc.getValue());
      }
      return Files.write(file, ByteBufUtil.getBytes(out));
    }

    List<String> entries() throws IOException {
      List<String> found = new ArrayList<>();
      try (Journal journal = open()) {
        if (live != 0) {
          assertThat(journal.segments().bytes(live).toString(Position.offset(live), 4, UTF_8))
              .isEqualTo("live");
        }
        journal.readEntries(
            AppliedPosition.atEndOf(journal.checkpointedState()).logStart(),
            (bytes, start, end, base, sequence) ->
                found.add(ByteBufUtil.hexDump(bytes, start, end - start)));
      }
      return found;
    }
  }

  private static String entry(ByteBuf content, EntryTrailer trailer) {
    return ByteBufUtil.hexDump(trailer.write(content));
  }

  private static ByteBuf change(List<String> voters, String peer, boolean removes) {
    return text("")
        .writeBytes(RecordCodec.toBytes(new GroupMembers.Change(voters, voters, peer, removes)));
  }

  private static ByteBuf framed(boolean last, String part) {
    return Unpooled.buffer().writeInt(part.length()).writeBoolean(last).writeBytes(text(part));
  }

  private static ByteBuf commands(int term, int index, int number, int ends, String commands) {
    ByteBuf data = Unpooled.buffer().writeLong(term).writeLong(number).writeLong(10);
    return logged(term, index, 3, field(1, data.writeByte(ends).writeBytes(text(commands))));
  }

  private static ByteBuf part(int index, int part, boolean last, String bytes) {
    ByteBuf data = Unpooled.buffer().writeInt(part).writeBoolean(last).writeBytes(text(bytes));
    return logged(1, index, 3, field(1, data));
  }

  private static ByteBuf voters(int term, int index, List<String> present, List<String> former) {
    ByteBuf peers = Unpooled.buffer();
    present.forEach(peer -> peers.writeBytes(field(1, field(1, text(peer)))));
    former.forEach(peer -> peers.writeBytes(field(2, field(1, text(peer)))));
    return logged(term, index, 4, peers);
  }

  private static ByteBuf logged(int term, int index, int field, ByteBuf body) {
    ByteBuf out = Unpooled.buffer().writeByte(1 << 3).writeByte(term);
    return out.writeByte(2 << 3).writeByte(index).writeBytes(field(field, body));
  }

  private static ByteBuf field(int number, ByteBuf content) {
    return delimited(Unpooled.buffer().writeByte(number << 3 | 2), content);
  }

  private static ByteBuf delimited(ByteBuf out, ByteBuf content) {
    int length = content.readableBytes();
    for (; length > 0x7f; length >>>= 7) {
      out.writeByte(length | 0x80);
    }
    return out.writeByte(length).writeBytes(content);
  }

  private static ByteBuf text(String text) {
    return Unpooled.buffer().writeBytes(text.getBytes(UTF_8));
  }
}
