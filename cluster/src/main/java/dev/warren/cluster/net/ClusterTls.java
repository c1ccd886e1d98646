package dev.warren.cluster.net;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.util.HexFormat;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * TLS 1.3 from the cluster's secret alone. Every node derives the same certificate authority from
 * it, signs a key of its own with that, and trusts no other, so each side proves that it knows the
 * secret.
 */
public record ClusterTls(SslContext server, SslContext client) {
  // All of this must be the same on every node, whatever its version.
  private static final String SALT = "warren cluster key 1";
  private static final int ROUNDS = 100_000;
  private static final String ED25519 = "300506032b6570";
  private static final String AUTHORITY = "3011310f300d06035504030c0677617272656e"; // CN=warren
  private static final String MEMBER = "3011310f300d06035504030c066d656d626572"; // CN=member
  private static final String FROM_1970_TO_9999 =
      "3020170d3730303130313030303030305a180f39393939313233313233353935395a";

  /** What every certificate begins with in DER, up to its subject. */
  private static final String ISSUED = "020101" + ED25519 + AUTHORITY + FROM_1970_TO_9999;

  public static ClusterTls of(String secret) throws IOException {
    // BoringSSL is several times faster than the JDK, where there is a build of it.
    return of(secret, OpenSsl.isAvailable() ? SslProvider.OPENSSL : SslProvider.JDK);
  }

  static ClusterTls of(String secret, SslProvider provider) throws IOException {
    try {
      KeyPair authority = keysOf(secret);
      X509Certificate trusted = certify(authority);
      // BoringSSL cannot shake hands with Ed25519, and the JDK cannot derive any other key.
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      KeyPair own = generator.generateKeyPair();
      X509Certificate certificate = certify(MEMBER, own.getPublic(), authority);
      var server =
          SslContextBuilder.forServer(own.getPrivate(), certificate).clientAuth(ClientAuth.REQUIRE);
      var client =
          SslContextBuilder.forClient()
              .keyManager(own.getPrivate(), certificate)
              .endpointIdentificationAlgorithm(null);
      return new ClusterTls(finish(server, provider, trusted), finish(client, provider, trusted));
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

  static X509Certificate certify(KeyPair authority) throws GeneralSecurityException {
    return certify(AUTHORITY, authority.getPublic(), authority);
  }

  private static X509Certificate certify(String subject, PublicKey key, KeyPair authority)
      throws GeneralSecurityException {
    HexFormat hex = HexFormat.of();
    String signed = sequence(ISSUED + subject + hex.formatHex(key.getEncoded()));
    Signature signature = Signature.getInstance("Ed25519");
    signature.initSign(authority.getPrivate());
    signature.update(hex.parseHex(signed));
    byte[] whole =
        hex.parseHex(sequence(signed + ED25519 + "034100" + hex.formatHex(signature.sign())));
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(whole));
  }

  /** In DER, for up to 255 bytes. */
  private static String sequence(String content) {
    int bytes = content.length() / 2;
    return (bytes < 128 ? "30" : "3081") + HexFormat.of().toHexDigits((byte) bytes) + content;
  }

  private static SslContext finish(
      SslContextBuilder builder, SslProvider provider, X509Certificate trusted) throws IOException {
    return builder
        .sslProvider(provider)
        .protocols("TLSv1.3")
        .trustManager(new SignatureTrust(trusted))
        .build();
  }
}
