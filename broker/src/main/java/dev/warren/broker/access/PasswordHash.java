package dev.warren.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.codec.record.Tag;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * A stored password, as RabbitMQ's definitions hold one.
 *
 * @param base64 the salt and then the digest; empty for a user who has no password
 */
@Tag("PasswordHash")
public record PasswordHash(@Tag("algorithm") Algorithm algorithm, @Tag("base64") String base64) {
  public static final PasswordHash NONE = new PasswordHash(Algorithm.SHA256, "");

  /** OWASP's figure for PBKDF2 with SHA-512. Another figure needs another algorithm name. */
  private static final int PBKDF2_ROUNDS = 210_000;

  private static final SecureRandom RANDOM = new SecureRandom();

  public enum Algorithm {
    @Tag("MD5")
    MD5("rabbit_password_hashing_md5", "MD5", 4, 16),
    @Tag("SHA256")
    SHA256("rabbit_password_hashing_sha256", "SHA-256", 4, 32),
    @Tag("SHA512")
    SHA512("rabbit_password_hashing_sha512", "SHA-512", 4, 64),
    @Tag("PBKDF2")
    PBKDF2("warren_password_hashing_pbkdf2_sha512", "PBKDF2WithHmacSHA512", 16, 64);

    private final String wireName;
    private final String jdkName;
    private final int saltBytes;
    private final int digestBytes;

    Algorithm(String wireName, String jdkName, int saltBytes, int digestBytes) {
      this.wireName = wireName;
      this.jdkName = jdkName;
      this.saltBytes = saltBytes;
      this.digestBytes = digestBytes;
    }

    public String wireName() {
      return wireName;
    }

    /** The length of salt and digest together. */
    public int hashBytes() {
      return saltBytes + digestBytes;
    }
  }

  /** Hashes a password that everybody knows, quickly, since no slow hash would protect it. */
  public static PasswordHash ofWellKnown(String password) {
    return of(Algorithm.SHA256, password);
  }

  /** Hashes with a given salt, to tell whether a password has changed. It is slow on purpose. */
  public static PasswordHash repeatable(String password, byte[] salt) {
    return of(Algorithm.PBKDF2, Arrays.copyOf(salt, Algorithm.PBKDF2.saltBytes), password);
  }

  public static PasswordHash of(Algorithm algorithm, String password) {
    byte[] salt = new byte[algorithm.saltBytes];
    RANDOM.nextBytes(salt);
    return of(algorithm, salt, password);
  }

  private static PasswordHash of(Algorithm algorithm, byte[] salt, String password) {
    byte[] hash = saltedDigest(algorithm, salt, password);
    return new PasswordHash(algorithm, Base64.getEncoder().encodeToString(hash));
  }

  /** May be slow: keep it off event loops. */
  public boolean matches(String password) {
    byte[] hash = Base64.getDecoder().decode(base64);
    if (hash.length <= algorithm.saltBytes) {
      return false;
    }
    byte[] salt = Arrays.copyOf(hash, algorithm.saltBytes);
    return MessageDigest.isEqual(hash, saltedDigest(algorithm, salt, password));
  }

  private static byte[] saltedDigest(Algorithm algorithm, byte[] salt, String password) {
    byte[] digest;
    try {
      if (algorithm == Algorithm.PBKDF2) {
        PBEKeySpec spec = new PBEKeySpec(password.toCharArray(), salt, PBKDF2_ROUNDS, 512);
        digest = SecretKeyFactory.getInstance(algorithm.jdkName).generateSecret(spec).getEncoded();
      } else {
        MessageDigest plain = MessageDigest.getInstance(algorithm.jdkName);
        plain.update(salt);
        digest = plain.digest(password.getBytes(UTF_8));
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JDK lacks " + algorithm.jdkName, e);
    }
    byte[] both = Arrays.copyOf(salt, salt.length + digest.length);
    System.arraycopy(digest, 0, both, salt.length, digest.length);
    return both;
  }

  @Override
  public String toString() {
    return "PasswordHash[" + algorithm + "]";
  }
}
