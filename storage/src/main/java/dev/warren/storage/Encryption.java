package dev.warren.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The encryption of one data directory, which may be off. Any thread may use it. */
public final class Encryption {
  public static final Encryption OFF = new Encryption(Path.of(""), null, List.of());

  static final String HOW_TO_GIVE_A_KEY =
      "set storage.encryption.key_file, or give a command --key-file";

  private static final Logger LOG = LoggerFactory.getLogger(Encryption.class);
  private static final int CIPHERTEXT_AT = FileCipher.SALT_BYTES + FileCipher.NONCE_BYTES;

  /**
   * A group's files lie in {@code cluster/groups/ID}, and move between the directories in there.
   */
  private static final int GROUP_DEPTH = 3;

  final Path data;
  final DecryptedPages pages;
  private final List<Damage> keyringDamage;
  private volatile @Nullable Keyring keyring;
  private volatile int plainFiles;
  private MasterKeys.@Nullable Key masterKey;

  private Encryption(Path data, @Nullable Keyring keyring, List<Damage> keyringDamage) {
    this.data = data.toAbsolutePath().normalize();
    this.keyring = keyring;
    this.keyringDamage = keyringDamage;
    this.pages = new DecryptedPages(keyring != null);
    if (keyring != null) {
      FileCipher.warmUpSoon();
    }
  }

  /** Opens a directory for reading, and changes nothing. It throws if these keys do not fit. */
  public static Encryption read(Path data, MasterKeys keys) throws IOException {
    Keyring.Found found = find(data, keys);
    return found == null ? OFF : new Encryption(data, found.keyring(), found.damage());
  }

  private static Keyring.@Nullable Found find(Path data, MasterKeys keys) throws IOException {
    Keyring.Found found = Keyring.read(data, keys);
    if (found == null && keys.current() != null && PlainFiles.anyEncryptedIn(data)) {
      throw new IOException(
          data + " is encrypted, and its file 'keyring' is missing: take that from a backup");
    }
    return found;
  }

  /**
   * Opens a directory that the caller has locked. Given a key, it turns encryption on or changes to
   * that key, and encrypts all plain files but the segments that journals will open.
   */
  public static Encryption open(Path data, MasterKeys keys, Disk disk) throws IOException {
    Keyring.Found found = find(data, keys);
    MasterKeys.Key key = keys.current();
    if (key == null) {
      return read(data, keys);
    }
    var encryption =
        new Encryption(data, found == null ? Keyring.create() : found.keyring(), List.of());
    encryption.masterKey = key;
    if (key.file().toAbsolutePath().normalize().startsWith(encryption.data)) {
      LOG.warn(
          "The key file {} lies in the data directory, so whoever gets the data gets its key", key);
    }
    if (found != null && !found.isCurrent()) {
      found
          .damage()
          .forEach(
              damage -> LOG.warn("Found damaged data in {}. The other copy replaces it", damage));
      encryption.advance(found.keyring().stage(), disk);
      LOG.info("The data key is now wrapped by the key in {}, and no other key is needed", key);
    }
    if (encryption.acceptsPlainSegments()) {
      encryption.encryptPlainFiles(found == null, disk);
    }
    return encryption;
  }

  private void encryptPlainFiles(boolean isNew, Disk disk) throws IOException {
    PlainFiles plain = new PlainFiles(this);
    if (!plain.list().isEmpty()) {
      if (isNew) {
        LOG.warn(
            "Turning encryption on: the data in {} was not encrypted so far, and is taken as it is",
            data);
        advance(Keyring.Stage.ANY_PLAIN, disk);
      }
      plain.encryptUnowned(disk);
      advance(Keyring.Stage.PLAIN_SEGMENTS, disk);
      plainFiles = plain.list().size();
    }
    if (plainFiles == 0) {
      advance(Keyring.Stage.NONE_PLAIN, disk);
    }
  }

  private void advance(Keyring.Stage stage, Disk disk) throws IOException {
    Keyring next = Objects.requireNonNull(keyring).at(stage);
    next.write(data, Objects.requireNonNull(masterKey), disk);
    keyring = next;
  }

  /**
   * Counts the plain files again, and accepts none any more once there are none. One thread calls
   * this now and then.
   */
  public void checkProgress(Disk disk) throws IOException {
    if (masterKey == null || !acceptsPlainSegments()) {
      return;
    }
    PlainFiles plain = new PlainFiles(this);
    int left = plain.list().size();
    // One count can miss a journal that is renamed meanwhile.
    left = left > 0 ? left : plain.list().size();
    if (left == 0) {
      advance(Keyring.Stage.NONE_PLAIN, disk);
      LOG.info("All data in {} is encrypted now", data);
    }
    plainFiles = left;
  }

  MasterKeys.@Nullable Key masterKey() {
    return masterKey;
  }

  public boolean isOn() {
    return keyring != null;
  }

  /** Returns how many files are still to be encrypted. */
  public int plainFiles() {
    return plainFiles;
  }

  /** Lists the damage in the keyring and the audit logs, which belong to no journal. */
  public List<Damage> inspect() throws IOException {
    List<Damage> found = new ArrayList<>(keyringDamage);
    for (Path log : isOn() ? LogLines.logsIn(data) : List.<Path>of()) {
      found.addAll(new LogLines(log, this).read(line -> {}));
    }
    return found;
  }

  boolean acceptsAnyPlainFile() {
    Keyring now = keyring;
    return now == null || now.stage() == Keyring.Stage.ANY_PLAIN;
  }

  boolean acceptsPlainSegments() {
    Keyring now = keyring;
    return now == null || now.stage() != Keyring.Stage.NONE_PLAIN;
  }

  /** Names a file by its directory's place in the data, in a way that Warren's own renames keep. */
  String purpose(Path directory, String name) {
    Path within = data.relativize(directory.toAbsolutePath().normalize());
    return within.getName(Math.min(GROUP_DEPTH, within.getNameCount()) - 1) + "/" + name;
  }

  FileCipher cipher(byte[] salt, String purpose) {
    return new FileCipher(Objects.requireNonNull(keyring).dataKey(), salt, purpose);
  }

  FileCipher newCipher(String purpose) {
    return cipher(FileCipher.random(FileCipher.SALT_BYTES), purpose);
  }

  /** Returns salt, nonce, ciphertext and tag. The nonce is zero, since the key serves only once. */
  byte[] encrypt(byte[] plain, String purpose) {
    FileCipher cipher = newCipher(purpose);
    byte[] stored = Arrays.copyOf(cipher.salt, CIPHERTEXT_AT + plain.length + FileCipher.TAG_BYTES);
    cipher.encrypt(plain, plain.length, stored, CIPHERTEXT_AT);
    return stored;
  }

  /** Undoes {@link #encrypt}, or returns null if that is not what made these bytes. */
  byte @Nullable [] decrypt(byte[] stored, String purpose) {
    int length = stored.length - CIPHERTEXT_AT - FileCipher.TAG_BYTES;
    if (length < 0) {
      return null;
    }
    byte[] plain = new byte[length];
    return cipher(Arrays.copyOf(stored, FileCipher.SALT_BYTES), purpose)
            .decrypt(stored, CIPHERTEXT_AT, length, plain, 0)
        ? plain
        : null;
  }
}
