package dev.warren.server.tls;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.ImmediateExecutor;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertPathBuilder;
import java.security.cert.CertPathValidator;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.PKIXCertPathBuilderResult;
import java.security.cert.PKIXParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CRL;
import java.security.cert.X509CertSelector;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Refuses a client whose certificate is revoked, or not known to be good. */
final class RevocationCheck implements AutoCloseable {
  private final Revocation.Mode mode;
  private final List<CrlDirectory> directories = new ArrayList<>();
  private final @Nullable CrlDownloads downloads;
  private final ExecutorService handshakes =
      Executors.newFixedThreadPool(4, new DefaultThreadFactory("warren-handshake", true));

  RevocationCheck(Revocation options) throws IOException {
    mode = options.mode();
    for (Path directory : options.directories()) {
      directories.add(new CrlDirectory("crl_sources", directory));
    }
    Duration timeout = options.httpTimeout();
    downloads = timeout == null ? null : new CrlDownloads(timeout);
  }

  /** Where handshakes must run their checks, since one may wait for a download. */
  Executor executor() {
    return downloads == null ? ImmediateExecutor.INSTANCE : handshakes;
  }

  /** Takes up lists that have changed. One thread calls this. */
  void refresh() {
    directories.forEach(CrlDirectory::refresh);
    if (downloads != null) {
      downloads.refresh();
    }
  }

  /**
   * Checks a chain that has been verified already.
   *
   * @param waits whether this thread may wait for a list that has never been fetched
   */
  void check(X509Certificate[] shown, List<X509Certificate> authorities, boolean waits)
      throws CertificateException {
    if (mode == Revocation.Mode.OFF) {
      return;
    }
    try {
      List<X509Certificate> path = verifiedPath(shown, authorities);
      for (int i = 0; i + 1 < path.size() && (i == 0 || mode != Revocation.Mode.PEER); i++) {
        checkOne(path.get(i), path.get(i + 1), waits);
      }
    } catch (GeneralSecurityException e) {
      throw new CertificateException(e.getMessage(), e);
    }
  }

  /** The client's order is not trusted, since it could leave out a revoked authority. */
  private static List<X509Certificate> verifiedPath(
      X509Certificate[] shown, List<X509Certificate> authorities) throws GeneralSecurityException {
    var target = new X509CertSelector();
    target.setCertificate(shown[0]);
    var parameters = new PKIXBuilderParameters(anchors(authorities), target);
    parameters.setRevocationEnabled(false);
    parameters.setMaxPathLength(-1);
    parameters.addCertStore(storeOf(List.of(shown)));
    var built = (PKIXCertPathBuilderResult) CertPathBuilder.getInstance("PKIX").build(parameters);
    List<X509Certificate> path = new ArrayList<>();
    built.getCertPath().getCertificates().forEach(link -> path.add((X509Certificate) link));
    // The CA file may have intermediates, and those can be revoked too.
    path.addAll(TlsFiles.completed(List.of(built.getTrustAnchor().getTrustedCert()), authorities));
    return path;
  }

  private void checkOne(X509Certificate certificate, X509Certificate issuer, boolean waits)
      throws GeneralSecurityException {
    List<X509CRL> lists =
        Stream.concat(
                directories.stream().flatMap(CrlDirectory::lists),
                downloads == null ? Stream.empty() : downloads.listsFor(certificate, issuer, waits))
            .filter(list -> CrlFormat.isSignedBy(list, issuer))
            .toList();
    String subject = certificate.getSubjectX500Principal().getName();
    // The JDK would pass over a list that has expired, and ask only one of two that are current.
    if (lists.stream().anyMatch(list -> list.isRevoked(certificate))) {
      throw new CertificateException("the certificate of " + subject + " is revoked");
    } else if (mode == Revocation.Mode.BEST_EFFORT) {
      return;
    }
    // Without a PKIXRevocationChecker, the JDK asks the store alone and never the network.
    var parameters = new PKIXParameters(anchors(List.of(issuer)));
    parameters.addCertStore(storeOf(lists));
    try {
      CertPathValidator.getInstance("PKIX")
          .validate(
              CertificateFactory.getInstance("X.509").generateCertPath(List.of(certificate)),
              parameters);
    } catch (CertPathValidatorException e) {
      throw new CertificateException(
          "no current revocation list of %s covers the certificate of %s"
              .formatted(issuer.getSubjectX500Principal().getName(), subject),
          e);
    }
  }

  private static Set<TrustAnchor> anchors(List<X509Certificate> authorities) {
    return authorities.stream()
        .map(authority -> new TrustAnchor(authority, null))
        .collect(Collectors.toSet());
  }

  private static CertStore storeOf(List<?> content) throws GeneralSecurityException {
    return CertStore.getInstance("Collection", new CollectionCertStoreParameters(content));
  }

  @Override
  public void close() {
    handshakes.shutdown();
    if (downloads != null) {
      downloads.close();
    }
  }
}
