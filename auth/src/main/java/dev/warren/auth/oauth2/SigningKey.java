package dev.warren.auth.oauth2;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.KeyType;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jose.util.JSONObjectUtils;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A key that the settings give.
 *
 * @param setting names it in an error
 */
public record SigningKey(String setting, Form form, String text) {
  public enum Form {
    PEM_FILE,
    PEM,
    JSON
  }

  private static final int MIN_SECRET_BITS = 256;

  /** Cloud Foundry's UAA uses the JDK's names. */
  private static final Map<String, String> ALGORITHMS =
      Map.of(
          "HMACSHA256",
          "HS256",
          "HMACSHA384",
          "HS384",
          "HMACSHA512",
          "HS512",
          "SHA256withRSA",
          "RS256",
          "SHA512withRSA",
          "RS512");

  /** No error quotes the key. */
  JWK read() throws IOException {
    JWK key;
    try {
      key =
          switch (form) {
            case PEM_FILE -> pem(file());
            case PEM -> pem(text);
            case JSON -> json();
          };
    } catch (JOSEException | ParseException | RuntimeException e) {
      throw new IOException(
          setting
              + " is not "
              + (form == Form.JSON
                  ? "a JSON web key"
                  : "an RSA or EC public key or certificate in PEM form"));
    }
    if (key.getKeyType().equals(KeyType.OKP)) {
      throw new IOException(setting + " is an Edwards key; Warren takes RSA, EC and HMAC keys");
    } else if (key.getKeyType().equals(KeyType.OCT) && key.size() < MIN_SECRET_BITS) {
      throw new IOException(
          setting + " is a secret of less than 32 bytes, which can be guessed from a token");
    }
    return key;
  }

  private String file() throws IOException {
    try {
      return Files.readString(Path.of(text));
    } catch (IOException e) {
      throw new IOException(
          setting + " " + Path.of(text).toAbsolutePath() + " is not a readable PEM file", e);
    }
  }

  private static JWK pem(String pem) throws JOSEException {
    return JWK.parseFromPEMEncodedObjects(
        pem.replace("\uFEFF", "").lines().map(String::strip).collect(Collectors.joining("\n")));
  }

  private JWK json() throws ParseException {
    Map<String, Object> fields = new HashMap<>(JSONObjectUtils.parse(text));
    if ("MAC".equals(fields.get("kty")) && fields.get("value") instanceof String secret) {
      fields.put("kty", "oct");
      fields.put("k", Base64URL.encode(secret).toString());
    }
    fields.computeIfPresent(
        "alg", (name, given) -> ALGORITHMS.getOrDefault(given.toString(), given.toString()));
    return JWK.parse(fields);
  }

  @Override
  public String toString() {
    return setting;
  }
}
