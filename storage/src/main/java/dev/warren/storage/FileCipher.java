package dev.warren.storage;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * AES-256-GCM under the key of one file. That key is derived from the data key, a random salt and
 * the file's purpose, so a writer with a new salt shares no nonce with any other, and a file that
 * is put in another's place does not decrypt. Any thread may use it.
 */
final class FileCipher {
  static final String KEY_DERIVATION = "HmacSHA256";
  static final int SALT_BYTES = 16;
  static final int NONCE_BYTES = 12;
  static final int TAG_BYTES = 16;

  private static final SecureRandom RANDOM = new SecureRandom();
  private static final ThreadLocal<Cipher> GCM = ThreadLocal.withInitial(FileCipher::newCipher);
  private static final AtomicBoolean WARMED_UP = new AtomicBoolean();
  private static final int WARM_UP_ROUNDS = 20_000;

  final byte[] salt;
  private final SecretKey key;

  /** Derives the key as HKDF-Expand (RFC 5869) does, with salt and purpose as its info. */
  FileCipher(SecretKey dataKey, byte[] salt, String purpose) {
    this.salt = salt;
    try {
      Mac hmac = Mac.getInstance(KEY_DERIVATION);
      hmac.init(dataKey);
      hmac.update(salt);
      hmac.update(purpose.getBytes(StandardCharsets.UTF_8));
      key = new SecretKeySpec(hmac.doFinal(new byte[] {1}), "AES");
    } catch (GeneralSecurityException e) {
      throw unavailable(e);
    }
  }

  static byte[] random(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  static IllegalStateException unavailable(GeneralSecurityException cause) {
    return new IllegalStateException("this JVM cannot encrypt as it must: " + cause, cause);
  }

  private static Cipher newCipher() {
    try {
      return Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw unavailable(e);
    }
  }

  /**
   * Writes ciphertext and tag at {@code to}, right behind the nonce that the caller has put there.
   */
  void encrypt(byte[] plain, int length, byte[] out, int to) {
    try {
      begin(Cipher.ENCRYPT_MODE, out, to).doFinal(plain, 0, length, out, to);
    } catch (GeneralSecurityException e) {
      throw unavailable(e);
    }
  }

  /** Undoes {@link #encrypt} for this much plaintext, and returns whether it is authentic. */
  boolean decrypt(byte[] in, int from, int length, byte[] plain, int to) {
    try {
      begin(Cipher.DECRYPT_MODE, in, from).doFinal(in, from, length + TAG_BYTES, plain, to);
      return true;
    } catch (AEADBadTagException changed) {
      Arrays.fill(plain, to, to + length, (byte) 0);
      return false;
    } catch (GeneralSecurityException e) {
      throw unavailable(e);
    }
  }

  private Cipher begin(int mode, byte[] bytes, int nonceEnd) throws GeneralSecurityException {
    Cipher cipher = GCM.get();
    cipher.init(
        mode,
        key,
        new GCMParameterSpec(TAG_BYTES * Byte.SIZE, bytes, nonceEnd - NONCE_BYTES, NONCE_BYTES));
    return cipher;
  }

  /**
   * The JDK uses the processor's AES instructions only in code that has run thousands of times, and
   * is 30 times slower until then. Many small calls get it there far sooner than real pages would.
   */
  static void warmUpSoon() {
    if (WARMED_UP.compareAndSet(false, true)) {
      Thread thread = new Thread(FileCipher::warmUp, "warren-cipher-warm-up");
      thread.setDaemon(true);
      thread.start();
    }
  }

  private static void warmUp() {
    var cipher =
        new FileCipher(
            new SecretKeySpec(random(SALT_BYTES), KEY_DERIVATION), random(SALT_BYTES), "");
    byte[] plain = new byte[Frames.PAGE_BYTES];
    ByteBuffer stored = ByteBuffer.allocate(NONCE_BYTES + plain.length + TAG_BYTES);
    for (int round = 0; round < WARM_UP_ROUNDS; round++) {
      // Code that was compiled without seeing a whole page would be thrown away at the first.
      int length = round % 256 == 0 ? plain.length : 1 + round % 64;
      cipher.encrypt(plain, length, stored.putInt(0, round).array(), NONCE_BYTES);
      cipher.decrypt(stored.array(), NONCE_BYTES, length, plain, 0);
    }
  }
}
