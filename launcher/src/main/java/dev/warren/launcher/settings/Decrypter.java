package dev.warren.launcher.settings;

import dev.warren.launcher.terms.Term;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Reads the values that {@code rabbitmqctl encode} and {@code encrypt_conf_value} write, with the
 * passphrase in {@code config_entry_decoder}.
 */
final class Decrypter {
  /** What an encrypted value begins with in a settings file. */
  static final String PREFIX = "encrypted:";

  static final String KEY = "config_entry_decoder";
  static final String FAILURE = "cannot be decrypted to a text with the passphrase in " + KEY;

  private static final int BLOCK_BYTES = 16;
  private static final Map<String, Integer> KEY_BITS =
      Map.of(
          "aes_128_cbc",
          128,
          "aes_192_cbc",
          192,
          "aes_256_cbc",
          256,
          "aes_cbc128",
          128,
          "aes_cbc256",
          256);
  private static final Map<String, String> HASHES =
      Map.of(
          "sha", "SHA1", "sha224", "SHA224", "sha256", "SHA256", "sha384", "SHA384", "sha512",
          "SHA512");

  // The tags of Erlang's external term format.
  private static final byte VERSION = (byte) 131;
  private static final byte STRING = 107;
  private static final byte BINARY = 109;

  private final String passphrase;
  private final int keyBits;
  private final String hash;
  private final int iterations;

  /** The defaults are those of {@code rabbitmqctl}. */
  Decrypter(Term decoder, Function<String, String> fileText) {
    TermKeys keys = new TermKeys(KEY, decoder, Map.of());
    passphrase =
        passphrase(keys.take("passphrase").orElseThrow(() -> keys.lacks("a passphrase")), fileText);
    keyBits = keys.take("cipher").map(name -> oneOf(KEY_BITS, "cipher", name)).orElse(128);
    hash = keys.take("hash").map(name -> oneOf(HASHES, "hash", name)).orElse("SHA256");
    iterations =
        keys.take("iterations")
            .map(count -> (int) count.whole("iterations", 1, 1_000_000))
            .orElse(1);
    keys.refuseTheRest();
  }

  private static String passphrase(Term given, Function<String, String> fileText) {
    if (given.isAtom("prompt")) {
      throw given.at().error("Warren does not prompt for a passphrase; use {file, Path}");
    }
    return given
        .tuple(2)
        .filter(pair -> pair.get(0).isAtom("file"))
        .map(
            pair ->
                fileText.apply(pair.get(1).text("a file's name")).lines().findFirst().orElse(""))
        .orElseGet(() -> given.text("the passphrase"));
  }

  private static <T> T oneOf(Map<String, T> known, String what, Term name) {
    T found = known.get(name.text(what));
    if (found == null) {
      throw name.at()
          .error(what + " must be " + String.join(" or ", new TreeSet<>(known.keySet())));
    }
    return found;
  }

  /** Returns the term with a text in place of each {@code {encrypted, Value}}. */
  Term decryptAll(Term term) {
    Optional<List<Term>> encrypted = term.tuple(2).filter(pair -> pair.get(0).isAtom("encrypted"));
    if (encrypted.isPresent()) {
      return new Term.Text(
          term.at(),
          decrypt(encrypted.get().get(1).text("an encrypted value"))
              .orElseThrow(() -> term.at().error("this value " + FAILURE)));
    } else if (term instanceof Term.Tuple tuple) {
      return new Term.Tuple(term.at(), tuple.items().stream().map(this::decryptAll).toList());
    } else if (term instanceof Term.Sequence list) {
      return new Term.Sequence(term.at(), list.items().stream().map(this::decryptAll).toList());
    }
    return term;
  }

  /** Takes a salt, an initial vector and a ciphertext, together in base64. */
  Optional<String> decrypt(String base64) {
    try {
      ByteBuffer in = ByteBuffer.wrap(Base64.getDecoder().decode(base64));
      PBEKeySpec spec =
          new PBEKeySpec(passphrase.toCharArray(), take(in, BLOCK_BYTES), iterations, keyBits);
      byte[] key =
          SecretKeyFactory.getInstance("PBKDF2WithHmac" + hash).generateSecret(spec).getEncoded();
      Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
      cipher.init(
          Cipher.DECRYPT_MODE,
          new SecretKeySpec(key, "AES"),
          new IvParameterSpec(take(in, BLOCK_BYTES)));
      return text(ByteBuffer.wrap(cipher.doFinal(take(in, in.remaining()))));
    } catch (GeneralSecurityException | IllegalArgumentException | BufferUnderflowException wrong) {
      return Optional.empty();
    }
  }

  private static Optional<String> text(ByteBuffer term) {
    byte tag = term.get() == VERSION ? term.get() : 0;
    int length = tag == BINARY ? term.getInt() : tag == STRING ? term.getChar() : -1;
    return length == term.remaining()
        ? Optional.of(
            new String(
                take(term, length),
                tag == BINARY ? StandardCharsets.UTF_8 : StandardCharsets.ISO_8859_1))
        : Optional.empty();
  }

  private static byte[] take(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
