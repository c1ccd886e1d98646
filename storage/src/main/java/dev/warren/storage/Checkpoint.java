package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A journal's checkpoint file. It holds the state of the journal's owner as of one record, and
 * lists the segments that this state refers to.
 *
 * @param stamp the random number that begins each of this journal's records
 * @param sequence the last record that the state reflects
 */
record Checkpoint(int stamp, long sequence, List<SegmentEntry> segments, ByteBuf state) {
  /** The version of everything in a journal's directory, the owner's bytes included. */
  static final int FORMAT_VERSION = 2;

  /** Each version only adds to the one before, so an older state is also a valid newer one. */
  private static final int OLDEST_VERSION = 1;

  private static final int MAGIC = 0x5752524e; // "WRRN"
  private static final int MAX_PLAUSIBLE_VERSION = 255;
  private static final int PREFIX_BYTES = 8;

  /**
   * Stands in place of the version, before an encrypted checkpoint that has a version of its own.
   * An older Warren takes it for a newer format, and so leaves the directory alone.
   */
  private static final int ENCRYPTED = 100;

  private static final byte[] ENCRYPTED_PREFIX =
      ByteBuffer.allocate(PREFIX_BYTES).putInt(MAGIC).putInt(ENCRYPTED).array();

  record SegmentEntry(int number, long firstSequence, int size, long liveBytes) {}

  static int newStamp() {
    return new SecureRandom().nextInt() | 1;
  }

  static Path file(Path journal) {
    return journal.resolve("checkpoint");
  }

  static Path spareFile(Path journal) {
    return journal.resolve("checkpoint.spare");
  }

  static Checkpoint read(Path journal, Encryption encryption) throws IOException {
    return readFile(file(journal), encryption);
  }

  static Checkpoint readFile(Path file, Encryption encryption) throws IOException {
    return decode(Unpooled.wrappedBuffer(plainBytes(file, encryption)), file);
  }

  static boolean isEncrypted(Path file) throws IOException {
    return Arrays.equals(prefixOf(file), ENCRYPTED_PREFIX);
  }

  private static byte[] prefixOf(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return Arrays.copyOf(in.readNBytes(PREFIX_BYTES), PREFIX_BYTES);
    }
  }

  /** Returns what the file would hold without encryption. */
  static byte[] plainBytes(Path file, Encryption encryption) throws IOException {
    byte[] stored = Files.readAllBytes(file);
    if (!Arrays.equals(Arrays.copyOf(stored, PREFIX_BYTES), ENCRYPTED_PREFIX)) {
      if (!encryption.acceptsAnyPlainFile()) {
        throw new DamagedJournalException(file, 0, "it is not an encrypted checkpoint");
      }
      return stored;
    } else if (!encryption.isOn()) {
      throw new IOException(
          file + " is encrypted, and the data directory's file 'keyring' is missing");
    }
    byte[] plain =
        encryption.decrypt(
            Arrays.copyOfRange(stored, PREFIX_BYTES, stored.length), purpose(file, encryption));
    if (plain == null) {
      throw new DamagedJournalException(
          file, PREFIX_BYTES, "it has been changed, and does not decrypt");
    }
    return plain;
  }

  private static ByteBuf stored(ByteBuf plain, Path file, Encryption encryption) {
    return encryption.isOn()
        ? Unpooled.wrappedBuffer(
            ENCRYPTED_PREFIX,
            encryption.encrypt(ByteBufUtil.getBytes(plain), purpose(file, encryption)))
        : plain;
  }

  private static String purpose(Path file, Encryption encryption) {
    return encryption.purpose(Objects.requireNonNull(file.getParent()), "checkpoint");
  }

  /** Encrypts a plain file as it is, sound or not. */
  static void encrypt(Path file, Encryption encryption, Disk disk) throws IOException {
    PrivateFiles.replace(
        file, stored(Unpooled.wrappedBuffer(Files.readAllBytes(file)), file, encryption), disk);
  }

  static Checkpoint decode(ByteBuf in, Path file) throws IOException {
    if (in.readableBytes() < PREFIX_BYTES || in.readInt() != MAGIC) {
      throw new DamagedJournalException(file, 0, "it is not a checkpoint");
    }
    int version = in.readInt();
    // No checksum covers the version, but one that is out of all reach is damage.
    if (version < OLDEST_VERSION || version > MAX_PLAUSIBLE_VERSION) {
      throw new DamagedJournalException(file, Integer.BYTES, "it has no valid format version");
    } else if (version > FORMAT_VERSION) {
      throw new IOException(
          "%s has format version %d, and this Warren reads up to version %d: use a newer Warren"
              .formatted(file, version, FORMAT_VERSION));
    }
    if (!new Blocks().isIntact(in, PREFIX_BYTES)) {
      throw new DamagedJournalException(file, PREFIX_BYTES, "its checksum does not match");
    }
    int end = PREFIX_BYTES + Blocks.size(in, PREFIX_BYTES);
    if (end != in.writerIndex()) {
      throw new DamagedJournalException(file, end, "bytes follow its end");
    }
    int stamp = in.skipBytes(Blocks.HEADER_BYTES).readInt();
    long sequence = in.readLong();
    List<SegmentEntry> segments = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      segments.add(new SegmentEntry(in.readInt(), in.readLong(), in.readInt(), in.readLong()));
    }
    return new Checkpoint(stamp, sequence, segments, in.slice());
  }

  /**
   * Writes an older checkpoint again under the present version, so that an older Warren refuses the
   * journal instead of misreading what is added from now on.
   */
  static void upgrade(Path journal, Disk disk) throws IOException {
    byte[] prefix =
        isEncrypted(file(journal))
            ? plainBytes(file(journal), disk.encryption())
            : prefixOf(file(journal));
    if (ByteBuffer.wrap(prefix).getInt(Integer.BYTES) == FORMAT_VERSION) {
      return;
    }
    // An older version's salvage would otherwise fall back on the spare.
    Files.deleteIfExists(spareFile(journal));
    read(journal, disk.encryption()).write(journal, disk);
  }

  ByteBuf encode() {
    ByteBuf out = Unpooled.buffer(64 + 24 * segments.size() + state.readableBytes());
    int block = Blocks.begin(out.writeInt(MAGIC).writeInt(FORMAT_VERSION));
    out.writeInt(stamp).writeLong(sequence).writeInt(segments.size());
    for (SegmentEntry segment : segments) {
      out.writeInt(segment.number).writeLong(segment.firstSequence);
      out.writeInt(segment.size).writeLong(segment.liveBytes);
    }
    new Blocks().end(out.writeBytes(state, state.readerIndex(), state.readableBytes()), block);

    return out;
  }

  /**
   * Writes a second copy that only a salvage reads. It is not synced, and is skipped when the disk
   * is nearly full.
   */
  void writeSpare(Path journal, Disk disk) throws IOException {
    // Delete rather than truncate, since some file systems sync a file that was truncated.
    Files.deleteIfExists(spareFile(journal));
    if (disk.hasRoomFor(state.readableBytes())) {
      try (FileChannel channel = PrivateFiles.create(spareFile(journal))) {
        PrivateFiles.drain(stored(encode(), spareFile(journal), disk.encryption()), channel);
      }
    }
  }

  /** Replaces the journal's checkpoint, atomically and durably. */
  void write(Path journal, Disk disk) throws IOException {
    PrivateFiles.replace(file(journal), stored(encode(), file(journal), disk.encryption()), disk);
  }
}
