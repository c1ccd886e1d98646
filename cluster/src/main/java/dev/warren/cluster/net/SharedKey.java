package dev.warren.cluster.net;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.NamedParameterSpec;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * TLS 1.3 from the cluster's secret alone. Every node derives the same key and certificate from it,
 * and trusts that certificate and no other, so each side proves that it knows the secret.
 */
public record SharedKey(SslContext server, SslContext client) {
  // All of this must be the same on every node, whatever its version.
  private static final String SALT = "warren cluster key 1";
  private static final int ROUNDS = 100_000;
  private static final String ED25519 = "300506032b6570";
  private static final String NAME = "3011310f300d06035504030c0677617272656e"; // CN=warren
  private static final String FROM_1970_TO_9999 =
      "3020170d3730303130313030303030305a180f39393939313233313233353935395a";

  /** A certificate in DER, up to its public key. Only that and the signature vary. */
  private static final String SIGNED_PART =
      "307e020101" + ED25519 + NAME + FROM_1970_TO_9999 + NAME;

  public static SharedKey of(String secret) throws IOException {
    try {
      KeyPair keys = keysOf(secret);
      X509Certificate certificate = certify(keys);
      var server =
          SslContextBuilder.forServer(keys.getPrivate(), certificate)
              .clientAuth(ClientAuth.REQUIRE);
      var client =
          SslContextBuilder.forClient()
              .keyManager(keys.getPrivate(), certificate)
              .endpointIdentificationAlgorithm(null);
      return new SharedKey(finish(server, certificate), finish(client, certificate));
    } catch (GeneralSecurityException e) {
      throw new IOException("cannot derive a key from cluster.secret: " + e, e);
    }
  }

  static KeyPair keysOf(String secret) throws GeneralSecurityException {
    var stretch =
        new PBEKeySpec(secret.toCharArray(), SALT.getBytes(StandardCharsets.UTF_8), ROUNDS, 256);
    byte[] seed =
        SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(stretch).getEncoded();
    KeyPairGenerator generator = KeyPairGenerator.getInstance("Ed25519");
    // An Ed25519 private key is 32 random bytes, and the JDK gives its public key in no other way.
    generator.initialize(
        NamedParameterSpec.ED25519,
        new SecureRandom() {
          private static final long serialVersionUID = 1;

          @Override
          public void nextBytes(byte[] bytes) {
            System.arraycopy(seed, 0, bytes, 0, bytes.length);
          }
        });
    return generator.generateKeyPair();
  }

  static X509Certificate certify(KeyPair keys) throws GeneralSecurityException {
    HexFormat hex = HexFormat.of();
    String signed = SIGNED_PART + hex.formatHex(keys.getPublic().getEncoded());
    Signature signature = Signature.getInstance("Ed25519");
    signature.initSign(keys.getPrivate());
    signature.update(hex.parseHex(signed));
    byte[] whole =
        hex.parseHex("3081ca" + signed + ED25519 + "034100" + hex.formatHex(signature.sign()));
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(whole));
  }

  private static SslContext finish(SslContextBuilder builder, X509Certificate trusted)
      throws IOException {
    return builder
        .sslProvider(SslProvider.JDK)
        .protocols("TLSv1.3")
        .ciphers(List.of("TLS_AES_128_GCM_SHA256"))
        .trustManager(trusted)
        .build();
  }
}
