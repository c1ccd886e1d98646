package dev.warren.cluster.net;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v1CertificateBuilder;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * Derives the TLS 1.3 contexts for links between nodes from the cluster's secret. Every node
 * derives the same certificate authority, signs its own key with it and trusts no other, so each
 * side proves that it knows the secret.
 *
 * <p>While the secret is being changed, a node has two. It shows a certificate from each, for the
 * same key, and so meets nodes that have either.
 */
public record ClusterTls(SslContext server, SslContext client) {
  // The key derivation and the names must be the same on every node, whatever its version.
  private static final String SALT = "warren cluster key 1";
  private static final int ROUNDS = 100_000;
  private static final X500Name AUTHORITY = new X500Name("CN=warren");
  private static final X500Name MEMBER = new X500Name("CN=member");
  private static final Instant NEVER = Instant.parse("9999-12-31T23:59:59Z");

  public static ClusterTls of(List<String> secrets) throws IOException {
    // BoringSSL is several times faster than the JDK, where there is a build of it.
    return of(secrets, OpenSsl.isAvailable() ? SslProvider.OPENSSL : SslProvider.JDK);
  }

  static ClusterTls of(List<String> secrets, SslProvider provider) throws IOException {
    try {

      // BoringSSL cannot shake hands with Ed25519, and the JDK cannot derive any other key.
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      KeyPair own = generator.generateKeyPair();
      List<X509Certificate> trusted = new ArrayList<>();
      List<X509Certificate> shown = new ArrayList<>();
      for (String secret : secrets) {
        KeyPair authority = keysOf(secret);
        trusted.add(certify(authority));
        // A key store takes a second certificate only if it is named as the issuer of the first.
        shown.add(certify(shown.isEmpty() ? MEMBER : AUTHORITY, own.getPublic(), authority));
      }
      var server =
          SslContextBuilder.forServer(own.getPrivate(), shown).clientAuth(ClientAuth.REQUIRE);
      var client =
          SslContextBuilder.forClient()
              .keyManager(own.getPrivate(), shown)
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

  private static X509Certificate certify(X500Name subject, PublicKey key, KeyPair authority)
      throws GeneralSecurityException {
    var certificate =
        new JcaX509v1CertificateBuilder(
            AUTHORITY, BigInteger.ONE, Date.from(Instant.EPOCH), Date.from(NEVER), subject, key);
    try {
      ContentSigner signer = new JcaContentSignerBuilder("Ed25519").build(authority.getPrivate());
      return new JcaX509CertificateConverter().getCertificate(certificate.build(signer));
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e);
    }
  }

  private static SslContext finish(
      SslContextBuilder builder, SslProvider provider, List<X509Certificate> trusted)
      throws IOException {
    return builder
        .sslProvider(provider)
        .protocols("TLSv1.3")
        .trustManager(new SignatureTrust(trusted))
        .build();
  }
}
