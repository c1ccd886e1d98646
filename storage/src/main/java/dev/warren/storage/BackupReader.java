package dev.warren.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads the content of a file in the {@link BackupFormat}, and throws at any cut or damage. */
public final class BackupReader extends InputStream {
  private static final int MAX_FRAME_BYTES = BackupFormat.MAX_CONTENT_BYTES + 1024;

  private final Path file;
  private final InputStream in;
  private final LongConsumer progress;

  /** The keys that may still fit, or null if only the checksums are wanted. */
  private @Nullable List<MasterKeys.Key> keys;

  private byte[] header = {};
  private ByteBuffer content = ByteBuffer.allocate(0);
  private long frames;
  private long position;
  private boolean ended;

  /**
   * Opens a file, and reads nothing yet.
   *
   * @param keys null to check an encrypted file without decrypting it
   * @param progress is told how many of the file's bytes have been read
   */
  public BackupReader(Path file, @Nullable MasterKeys keys, LongConsumer progress)
      throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new IOException("there is no file " + file);
    }
    this.file = file;
    this.keys = keys == null ? null : keys.all();
    this.progress = progress;
    this.in = Files.newInputStream(file);
  }

  /** Reads a whole file, and throws unless it is sound. */
  public static void verify(Path file, @Nullable MasterKeys keys, LongConsumer progress)
      throws IOException {
    try (BackupReader reader = new BackupReader(file, keys, progress)) {
      while (!reader.ended) {
        reader.nextFrame();
      }
    }
  }

  @Override
  public int read() throws IOException {
    return hasContent() ? Byte.toUnsignedInt(content.get()) : -1;
  }

  @Override
  public int read(byte[] to, int offset, int length) throws IOException {
    if (!hasContent()) {
      return -1;
    }
    int count = Math.min(length, content.remaining());
    content.get(to, offset, count);
    return count;
  }

  private boolean hasContent() throws IOException {
    while (!content.hasRemaining() && !ended) {
      nextFrame();
    }
    return content.hasRemaining();
  }

  private void readHeader() throws IOException {
    byte[] magic = BackupFormat.MAGIC;
    header = in.readNBytes(BackupFormat.HEADER_BYTES);
    position = header.length;
    if (!Arrays.equals(Arrays.copyOf(header, magic.length), magic)) {
      throw new IOException(file + " is not a Warren backup, or its beginning is damaged");
    } else if (header.length < BackupFormat.HEADER_BYTES) {
      throw cut();
    } else if (header[magic.length] != BackupFormat.VERSION) {
      throw new IOException(file + " is damaged, or is the backup of a newer Warren");
    }
  }

  private void nextFrame() throws IOException {
    if (frames == 0) {
      readHeader();
    }
    byte[] prefix = new byte[Integer.BYTES];
    fill(prefix, 0);
    int length = ByteBuffer.wrap(prefix).getInt();
    if (length < BackupFormat.CONTENT_AT + Integer.BYTES || length > MAX_FRAME_BYTES) {
      throw damaged("a part has no valid length");
    }
    byte[] bytes = Arrays.copyOf(prefix, length);
    fill(bytes, prefix.length);
    ByteBuffer frame = ByteBuffer.wrap(bytes);
    int end = length - Integer.BYTES;
    if (frame.getInt(end) != BackupFormat.checksum(header, bytes, 0, end)) {
      throw damaged("a part's checksum does not match");
    } else if (frame.getLong(Integer.BYTES) != frames) {
      throw damaged("a part is missing or out of place");
    }
    int stored = end - BackupFormat.CONTENT_AT;
    content =
        header[BackupFormat.MAGIC.length + 1] == 0 || keys == null
            ? frame.slice(BackupFormat.CONTENT_AT, stored)
            : decrypt(bytes, stored, keys);
    ended = frame.getInt(Integer.BYTES + Long.BYTES) != 0;
    frames++;
    position += length;
    progress.accept(position);
    if (ended && in.read() >= 0) {
      throw damaged("bytes follow its end");
    }
  }

  private ByteBuffer decrypt(byte[] frame, int stored, List<MasterKeys.Key> candidates)
      throws IOException {
    byte[] plain = new byte[Math.max(0, stored - FileCipher.TAG_BYTES)];
    for (MasterKeys.Key key : candidates) {
      if (stored >= FileCipher.TAG_BYTES
          && BackupFormat.cipher(header, key)
              .decrypt(frame, BackupFormat.CONTENT_AT, plain.length, plain, 0)) {
        keys = List.of(key);
        return ByteBuffer.wrap(plain);
      }
    }
    if (frames > 0) {
      throw damaged("a part has been changed, and does not decrypt");
    }
    throw new IOException(
        candidates.isEmpty()
            ? file + " is encrypted, and no key is given: " + Encryption.HOW_TO_GIVE_A_KEY
            : file + " is encrypted with another key than that in " + candidates.get(0));
  }

  private void fill(byte[] bytes, int from) throws IOException {
    if (in.readNBytes(bytes, from, bytes.length - from) < bytes.length - from) {
      throw cut();
    }
  }

  private IOException cut() {
    return new IOException(file + " is cut short: nothing after byte " + position + " is whole");
  }

  private IOException damaged(String how) {
    return new IOException("%s is damaged after byte %d: %s".formatted(file, position, how));
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
