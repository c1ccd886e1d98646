package dev.warren.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The keys that an operator gives a node. They only wrap the data key of its directory.
 *
 * @param current the key that is to wrap it, or null if encryption is off
 * @param previous a key that may still wrap it
 */
public record MasterKeys(@Nullable Key current, @Nullable Key previous) {
  public static final MasterKeys NONE = new MasterKeys(null, null);

  static final int KEY_BYTES = 32;
  private static final int MAX_FILE_BYTES = 1 << 10;

  /** A key, and the file that an error calls it by. */
  public record Key(Path file, SecretKey secret) {
    @Override
    public String toString() {
      return file.toString();
    }
  }

  /** Reads the files that are given. Each holds 32 bytes in base64. */
  public static MasterKeys read(@Nullable Path file, @Nullable Path previousFile)
      throws IOException {
    return new MasterKeys(
        file == null ? null : read(file), previousFile == null ? null : read(previousFile));
  }

  private static Key read(Path file) throws IOException {
    String text;
    try (InputStream in = Files.newInputStream(file)) {
      text = new String(in.readNBytes(MAX_FILE_BYTES), StandardCharsets.ISO_8859_1);
    } catch (NoSuchFileException e) {
      throw new IOException("the key file " + file + " does not exist", e);
    } catch (IOException e) {
      throw new IOException("cannot read the key file " + file + ": " + e, e);
    }
    // An editor may have added line ends or a byte order mark, or saved it as UTF-16.
    String base64 = text.replaceAll("[\\s\\x00\\xEF\\xBB\\xBF\\xFE\\xFF]", "");
    if (!base64.matches("[A-Za-z0-9+/_-]{43}=?")) {
      throw new IOException(
          "the key file "
              + file
              + " must hold 32 random bytes in base64, as 'openssl rand -base64 32' writes them");
    }
    byte[] bytes = Base64.getDecoder().decode(base64.replace('-', '+').replace('_', '/'));
    return new Key(file, new SecretKeySpec(bytes, "AES"));
  }

  List<Key> all() {
    return Stream.concat(Stream.ofNullable(current), Stream.ofNullable(previous)).toList();
  }
}
