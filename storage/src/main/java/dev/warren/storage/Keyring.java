package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The data key of an encrypted directory. It is stored twice, since all is lost with it, and is
 * wrapped by a master key with AES Key Wrap (RFC 3394). The stage is wrapped with it, so nobody can
 * make a node accept plain files again.
 */
record Keyring(SecretKey dataKey, Stage stage) {
  /** Which plain files the directory may still have. The ordinal is stored. */
  enum Stage {
    ANY_PLAIN,
    PLAIN_SEGMENTS,
    NONE_PLAIN
  }

  /**
   * What a directory holds.
   *
   * @param isCurrent whether both copies are sound, equal and wrapped by the current key
   */
  record Found(Keyring keyring, boolean isCurrent, List<Damage> damage) {}

  private static final List<String> COPIES = List.of("keyring", "keyring.spare");
  private static final String KEY_WRAP = "AES/KW/NoPadding";

  static Keyring create() {
    return of(FileCipher.random(MasterKeys.KEY_BYTES), Stage.ANY_PLAIN);
  }

  private static Keyring of(byte[] bytes, Stage stage) {
    return new Keyring(
        new SecretKeySpec(bytes, 0, MasterKeys.KEY_BYTES, FileCipher.KEY_DERIVATION), stage);
  }

  Keyring at(Stage next) {
    return new Keyring(dataKey, next);
  }

  /** Returns null if the directory has no keyring, and throws if these keys do not open it. */
  static @Nullable Found read(Path data, MasterKeys keys) throws IOException {
    List<Path> files = COPIES.stream().map(data::resolve).toList();
    if (files.stream().noneMatch(Files::exists)) {
      return null;
    } else if (keys.all().isEmpty()) {
      throw new IOException(
          data + " is encrypted, and no key is given: " + Encryption.HOW_TO_GIVE_A_KEY);
    }
    List<Keyring> opened = new ArrayList<>();
    List<Damage> damage = new ArrayList<>();
    int current = 0;
    for (Path file : files) {
      byte[] wrapped = readWrapped(file);
      if (wrapped == null) {
        damage.add(new Damage(file, 0, "it is missing, or its checksum does not match"));
        continue;
      }
      for (MasterKeys.Key key : keys.all()) {
        Keyring keyring = unwrap(wrapped, key);
        if (keyring != null) {
          opened.add(keyring);
          current += key.equals(keys.current()) ? 1 : 0;
          break;
        }
      }
    }
    if (damage.size() == files.size()) {
      throw new IOException(
          "%s and its spare copy are damaged, and nothing can be read without one: take it from a backup"
              .formatted(files.get(0)));
    } else if (opened.isEmpty()) {
      throw new IOException(
          "%s is encrypted with another key than that in %s. To change the key, give the former one as storage.encryption.previous_key_file"
              .formatted(
                  data,
                  keys.all().stream().map(String::valueOf).collect(Collectors.joining(" or "))));
    }
    Keyring latest = Collections.max(opened, Comparator.comparing(Keyring::stage));
    return new Found(
        latest, current == files.size() && opened.stream().allMatch(latest::equals), damage);
  }

  private static byte @Nullable [] readWrapped(Path file) throws IOException {
    ByteBuf block =
        Files.exists(file)
            ? Unpooled.wrappedBuffer(Files.readAllBytes(file))
            : Unpooled.EMPTY_BUFFER;
    return new Blocks().isIntact(block, 0)
        ? ByteBufUtil.getBytes(block.skipBytes(Blocks.HEADER_BYTES))
        : null;
  }

  private static @Nullable Keyring unwrap(byte[] wrapped, MasterKeys.Key key) {
    try {
      byte[] bytes = keyWrap(Cipher.DECRYPT_MODE, key).doFinal(wrapped);
      return of(bytes, Stage.values()[bytes[MasterKeys.KEY_BYTES]]);
    } catch (GeneralSecurityException wrongKey) {
      return null;
    }
  }

  /**
   * Replaces each copy atomically, so that a crash leaves one that the old or the new key opens.
   */
  void write(Path data, MasterKeys.Key key, Disk disk) throws IOException {
    byte[] bytes = Arrays.copyOf(dataKey.getEncoded(), MasterKeys.KEY_BYTES + Long.BYTES);
    bytes[MasterKeys.KEY_BYTES] = (byte) stage.ordinal();
    ByteBuf block = Unpooled.buffer();
    int start = Blocks.begin(block);
    try {
      new Blocks().end(block.writeBytes(keyWrap(Cipher.ENCRYPT_MODE, key).doFinal(bytes)), start);
    } catch (GeneralSecurityException e) {
      throw FileCipher.unavailable(e);
    }
    for (String name : COPIES) {
      PrivateFiles.replace(data.resolve(name), block.duplicate(), disk);
    }
  }

  private static Cipher keyWrap(int mode, MasterKeys.Key key) {
    try {
      Cipher cipher = Cipher.getInstance(KEY_WRAP);
      cipher.init(mode, key.secret());
      return cipher;
    } catch (GeneralSecurityException e) {
      throw FileCipher.unavailable(e);
    }
  }
}
