package dev.warren.server.tls;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** The server's PEM files as of one moment, and the TLS context that they make. */
record TlsFiles(PemFile cert, PemFile key, @Nullable PemFile authorities) {
  private static final int CACHED_SESSIONS = 1024;

  static TlsFiles read(TlsOptions options) throws IOException {
    Path caFile = options.caFile();
    return new TlsFiles(
        PemFile.read(options.prefix() + ".certfile", options.certFile()),
        PemFile.read(options.prefix() + ".keyfile", options.keyFile()),
        caFile == null ? null : PemFile.read(options.prefix() + ".cacertfile", caFile));
  }

  X509Certificate serverCertificate() throws IOException {
    return cert.certificates().get(0);
  }

  Instant expiry() throws IOException {
    return serverCertificate().getNotAfter().toInstant();
  }

  SslContext context(TlsOptions options, RevocationCheck revocation) throws IOException {
    List<X509Certificate> trusted = authorities == null ? List.of() : authorities.certificates();
    List<X509Certificate> chain = completed(cert.certificates(), trusted);
    PrivateKey privateKey = key.key(options.password(), options.prefix() + ".password");
    try {
      if (!belongTogether(privateKey, chain.get(0))) {
        throw key.error("is not the key of the first certificate in " + cert.path());
      }
      SslContextBuilder builder =
          SslContextBuilder.forServer(privateKey, chain)
              .sslProvider(SslProvider.JDK)
              .protocols(options.protocols())
              .ciphers(Ciphers.choose(options.prefix(), options.ciphers()))
              .clientAuth(options.clientAuth())
              .sessionCacheSize(CACHED_SESSIONS);
      if (!trusted.isEmpty()) {
        builder.trustManager(new ClientTrust(trusted, options, revocation));
      }
      return builder.build();
    } catch (GeneralSecurityException | SSLException | IllegalArgumentException e) {
      throw cert.error("cannot be used: " + Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  /**
   * Completes the chain from the CA file, where RabbitMQ's users often keep the intermediate
   * certificates.
   */
  static List<X509Certificate> completed(List<X509Certificate> given, List<X509Certificate> known) {
    List<X509Certificate> chain = new ArrayList<>(given);
    for (int last = chain.size() - 1; last < chain.size(); last++) {
      X509Certificate issued = chain.get(last);
      known.stream()
          .filter(issuer -> !chain.contains(issuer) && hasSigned(issuer, issued))
          .findFirst()
          .ifPresent(chain::add);
    }
    return chain;
  }

  private static boolean hasSigned(X509Certificate issuer, X509Certificate issued) {
    if (!issuer.getSubjectX500Principal().equals(issued.getIssuerX500Principal())) {
      return false;
    }
    try {
      issued.verify(issuer.getPublicKey());
      return true;
    } catch (GeneralSecurityException namesake) {
      return false;
    }
  }

  private static boolean belongTogether(PrivateKey key, X509Certificate certificate)
      throws GeneralSecurityException {
    String algorithm =
        switch (key.getAlgorithm()) {
          case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
          case "EC", "ECDSA" -> "SHA256withECDSA";
          default -> key.getAlgorithm();
        };
    Signature signer = Signature.getInstance(algorithm);
    signer.initSign(key);
    signer.update(certificate.getEncoded());
    byte[] signature = signer.sign();
    try {
      Signature verifier = Signature.getInstance(algorithm);
      verifier.initVerify(certificate.getPublicKey());
      verifier.update(certificate.getEncoded());
      return verifier.verify(signature);
    } catch (InvalidKeyException | SignatureException ofAnotherKindOrSize) {
      return false;
    }
  }
}
