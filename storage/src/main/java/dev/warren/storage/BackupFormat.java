package dev.warren.storage;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Frames the content of one backup file, and encrypts it if its node encrypts. Any thread may use
 * it.
 *
 * <pre>
 * header: magic (8) | version (1) | encrypted (1) | salt (16)
 * frame:  length (4) | number (8) | last (4) | content, and its tag if encrypted | CRC32C (4)
 * </pre>
 *
 * Each checksum covers the header too, so no frame of another backup fits. A frame's number and
 * flag are its nonce.
 */
public final class BackupFormat {
  public static final int MAX_CONTENT_BYTES = 2 << 20;

  static final byte[] MAGIC = "WRRNBKUP".getBytes(StandardCharsets.US_ASCII);
  static final int VERSION = 1;
  static final int HEADER_BYTES = MAGIC.length + 2 + FileCipher.SALT_BYTES;
  static final int CONTENT_AT = Integer.BYTES + FileCipher.NONCE_BYTES;

  private final byte[] header;
  private final @Nullable FileCipher cipher;

  /** Begins a new backup. */
  public BackupFormat(Encryption encryption) {
    header =
        ByteBuffer.allocate(HEADER_BYTES)
            .put(MAGIC)
            .put((byte) VERSION)
            .put((byte) (encryption.isOn() ? 1 : 0))
            .put(FileCipher.random(FileCipher.SALT_BYTES))
            .array();
    cipher =
        encryption.isOn() ? cipher(header, Objects.requireNonNull(encryption.masterKey())) : null;
  }

  static FileCipher cipher(byte[] header, MasterKeys.Key key) {
    return new FileCipher(
        key.secret(),
        Arrays.copyOfRange(header, HEADER_BYTES - FileCipher.SALT_BYTES, HEADER_BYTES),
        "backup");
  }

  public boolean isEncrypted() {
    return cipher != null;
  }

  /** Returns the size of a file with this much content in this many frames. */
  public long fileSize(long contentBytes, int frames) {
    return HEADER_BYTES + contentBytes + (long) frames * overhead();
  }

  private int overhead() {
    return CONTENT_AT + (isEncrypted() ? FileCipher.TAG_BYTES : 0) + Integer.BYTES;
  }

  /**
   * Returns a frame, after the header if it is the first. One number must have only one content.
   */
  public byte[] frame(long number, boolean last, byte[] content) {
    int start = number == 0 ? HEADER_BYTES : 0;
    ByteBuffer out = ByteBuffer.allocate(start + overhead() + content.length);
    out.put(header, 0, start)
        .putInt(overhead() + content.length)
        .putLong(number)
        .putInt(last ? 1 : 0);
    if (cipher == null) {
      out.put(content);
    } else {
      cipher.encrypt(content, content.length, out.array(), out.position());
    }
    int end = out.capacity() - Integer.BYTES;
    return out.putInt(end, checksum(header, out.array(), start, end)).array();
  }

  static int checksum(byte[] header, byte[] frame, int start, int end) {
    CRC32C crc = new CRC32C();
    crc.update(header);
    crc.update(frame, start, end - start);
    return (int) crc.getValue();
  }
}
