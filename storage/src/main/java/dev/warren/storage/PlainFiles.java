package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Finds the files of a data directory that are not encrypted yet, and encrypts those that no
 * journal will.
 */
final class PlainFiles {
  /** Ends the name of an encrypted file that is kept only as evidence. */
  static final String SUFFIX = ".encrypted";

  private static final Pattern OF_JOURNALS =
      Pattern.compile("topology|shards|cluster(\\.forming|\\.damaged-\\d+)?");
  private static final Pattern SET_ASIDE =
      Pattern.compile("cluster\\.damaged-\\d+/.*|cluster/groups/[^/]+/damaged/.*");

  /** A cluster's logs in format version 1, which a start converts or sets aside. */
  private static final Pattern OLD_LOGS =
      Pattern.compile("cluster[^/]*/(raft|pinned|groups/[^/]+/damaged/incomplete)/.*");

  /** More than a record can have of zeros at its end. */
  private static final int TRAILING_ZERO_BYTES = 4 << 20;

  private final Encryption encryption;

  PlainFiles(Encryption encryption) {
    this.encryption = encryption;
  }

  static boolean anyEncryptedIn(Path data) throws IOException {
    for (Path file : filesOfJournals(data)) {
      if (file.endsWith(Segment.ENCRYPTED_FILE)
          || (isCheckpoint(file) && Checkpoint.isEncrypted(file))) {
        return true;
      }
    }
    return false;
  }

  private static List<Path> filesOfJournals(Path data) throws IOException {
    List<Path> files = new ArrayList<>();
    for (Path entry : Directories.list(data)) {
      if (OF_JOURNALS.matcher(entry.getFileName().toString()).matches()) {
        addFiles(entry, files);
      }
    }
    return files;
  }

  /** It follows links, since a part of the data may lie on another disk. */
  private static void addFiles(Path path, List<Path> files) throws IOException {
    try {
      if (Files.isRegularFile(path)) {
        files.add(path);
      } else if (!path.endsWith("lost+found")) {
        for (Path entry : Directories.list(path)) {
          addFiles(entry, files);
        }
      }
    } catch (NoSuchFileException reclaimedMeanwhile) {
      // Nothing of it is left to encrypt.
    }
  }

  private static boolean isCheckpoint(Path file) {
    return file.getFileName().toString().startsWith("checkpoint");
  }

  List<Path> list() throws IOException {
    List<Path> plain = new ArrayList<>();
    for (Path file : filesOfJournals(encryption.data)) {
      if (isPlain(file)) {
        plain.add(file);
      }
    }
    if (encryption.acceptsAnyPlainFile()) {
      plain.addAll(LogLines.filesIn(encryption.data));
    }
    return plain;
  }

  private boolean isPlain(Path file) throws IOException {
    String name = file.getFileName().toString();
    if (isCheckpoint(file)) {
      return encryption.acceptsAnyPlainFile() && !Checkpoint.isEncrypted(file);
    }
    return name.equals(Segment.PLAIN_FILE)
        || (!name.contains(SUFFIX)
            && !name.startsWith(Segment.ENCRYPTED_FILE)
            && (name.startsWith("torn-") || SpareFiles.isSpare(file) || is(OLD_LOGS, file)));
  }

  private boolean is(Pattern kind, Path file) {
    return kind.matcher(encryption.data.relativize(file).toString()).matches();
  }

  /** No journal may be open. */
  void encryptUnowned(Disk disk) throws IOException {
    // A member may still have the topology from its time as a single node.
    boolean isMember = Files.exists(encryption.data.resolve("cluster"));
    for (Path file : list()) {
      if (!Files.exists(file)) {
        // It was a draft, which has served for another file.
        continue;
      }
      if (isCheckpoint(file)) {
        Checkpoint.encrypt(file, encryption, disk);
      } else if (SpareFiles.isSpare(file)) {
        Files.delete(file);
        disk.forceDirectory(Objects.requireNonNull(file.getParent()));
      } else if (LogLines.isLog(file)) {
        LogLines.copy(file, encryption, file, encryption, disk);
      } else if (file.endsWith(Segment.PLAIN_FILE)) {
        if (is(SET_ASIDE, file)
            || (isMember && file.startsWith(encryption.data.resolve("topology")))) {
          encryptSegment(file, disk);
        }
      } else if (is(SET_ASIDE, file) || !is(OLD_LOGS, file)) {
        encryptEvidence(file, disk);
      }
    }
  }

  private void encryptSegment(Path file, Disk disk) throws IOException {
    Path directory = Objects.requireNonNull(file.getParent());
    for (Segment segment :
        Segment.list(Objects.requireNonNull(directory.getParent()), encryption)) {
      if (segment.directory.equals(directory)) {
        segment.size =
            (int) Math.min(Files.size(file), (long) segment.storedBytes() + TRAILING_ZERO_BYTES);
        segment.encryptPlainFile(disk);
        segment.deletePlainFile(disk);
      }
    }
  }

  private void encryptEvidence(Path file, Disk disk) throws IOException {
    ByteBuf content = Mapping.of(file);
    try {
      writeEvidence(file.resolveSibling(file.getFileName() + SUFFIX), content, encryption, disk);
    } finally {
      content.release();
    }
    Files.delete(file);
    disk.forceDirectory(Objects.requireNonNull(file.getParent()));
  }

  /** Writes plain bytes that nothing reads again to an encrypted file. */
  static void writeEvidence(Path file, ByteBuf content, Encryption encryption, Disk disk)
      throws IOException {
    String purpose =
        encryption.purpose(Objects.requireNonNull(file.getParent()), file.getFileName().toString());
    FrameWriter writer = new FrameWriter(encryption, purpose);
    PrivateFiles.replace(
        file,
        Frames.storedSize(0, content.readableBytes()),
        channel -> writer.append(content, channel),
        disk);
  }
}
