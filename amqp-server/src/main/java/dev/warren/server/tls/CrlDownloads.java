package dev.warren.server.tls;

import dev.warren.concurrent.LogEvents;
import dev.warren.concurrent.UntilStopped;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x509.CRLDistPoint;
import org.bouncycastle.asn1.x509.DistributionPoint;
import org.bouncycastle.asn1.x509.DistributionPointName;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.jspecify.annotations.Nullable;

/**
 * Fetches revocation lists from the addresses in verified certificates, and keeps them fresh in the
 * background. Only an address's first use waits for it. Any thread may use this.
 */
final class CrlDownloads implements AutoCloseable {
  private static final int MAX_ADDRESSES = 256;
  private static final Duration REFRESH = Duration.ofMinutes(1);
  private static final Duration RETRY = Duration.ofSeconds(5);
  private static final Duration FORGET = Duration.ofDays(7);

  private record Source(String url, X509Certificate issuer) {}

  private final Duration timeout;
  private final Map<Source, Download> downloads = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      Executors.newFixedThreadPool(4, new DefaultThreadFactory("warren-crl", true));

  CrlDownloads(Duration timeout) {
    this.timeout = timeout;
  }

  /** Returns the lists that a certificate names. Without {@code waits}, only those at hand. */
  Stream<X509CRL> listsFor(X509Certificate certificate, X509Certificate issuer, boolean waits) {
    List<Download> named = new ArrayList<>();
    for (String url : addressesIn(certificate)) {
      Download download =
          downloads.computeIfAbsent(
              new Source(url, issuer),
              source -> downloads.size() < MAX_ADDRESSES ? new Download(source) : null);
      if (download != null) {
        download.usedAt = Instant.now();
        download.refreshIfDue();
        named.add(download);
      }
    }
    if (waits) {
      named.forEach(download -> download.firstAttempt.join());
    }
    return named.stream().flatMap(download -> Stream.ofNullable(download.list));
  }

  private static List<String> addressesIn(X509Certificate certificate) {
    byte[] extension = certificate.getExtensionValue(Extension.cRLDistributionPoints.getId());
    if (extension == null) {
      return List.of();
    }
    return Stream.of(
            CRLDistPoint.getInstance(ASN1OctetString.getInstance(extension).getOctets())
                .getDistributionPoints())
        .map(DistributionPoint::getDistributionPoint)
        .filter(point -> point != null && point.getType() == DistributionPointName.FULL_NAME)
        .flatMap(point -> Stream.of(GeneralNames.getInstance(point.getName()).getNames()))
        .filter(name -> name.getTagNo() == GeneralName.uniformResourceIdentifier)
        .map(name -> name.getName().toString())
        .filter(url -> url.matches("(?i)https?://.+"))
        .toList();
  }

  void refresh() {
    downloads.values().removeIf(download -> download.usedAt.plus(FORGET).isBefore(Instant.now()));
    downloads.values().forEach(Download::refreshIfDue);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private final class Download {
    final Source source;
    final CompletableFuture<Boolean> firstAttempt =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS);
    volatile @Nullable X509CRL list;
    volatile Instant usedAt = Instant.now();
    private Instant dueAt = Instant.MIN;
    private boolean failing;

    Download(Source source) {
      this.source = source;
    }

    synchronized void refreshIfDue() {
      if (dueAt.isBefore(Instant.now())) {
        dueAt = Instant.MAX;
        new UntilStopped(threads).execute(this::attempt);
      }
    }

    private void attempt() {
      try {
        X509CRL fetched =
            CrlFormat.parse(fetch()).stream()
                .filter(each -> CrlFormat.isSignedBy(each, source.issuer))
                .findFirst()
                .orElseThrow(
                    () ->
                        new IOException("it is no list that the certificate's issuer has signed"));
        X509CRL known = list;
        // Plain HTTP lets anyone on the way answer with an older list.
        if (known == null
            || !fetched.getThisUpdate().toInstant().isBefore(known.getThisUpdate().toInstant())) {
          list = fetched;
        }
        ended(null);
      } catch (IOException | RuntimeException e) {
        ended(e);
      }
    }

    private synchronized void ended(@Nullable Exception failure) {
      if (failure != null && !failing) {
        LogEvents.of("tls.crl_unusable")
            .warn("Cannot fetch the revocation list {}: {}", source.url, failure.toString());
      }
      failing = failure != null;
      dueAt = Instant.now().plus(failing ? RETRY : REFRESH);
      firstAttempt.complete(!failing);
    }

    private byte[] fetch() throws IOException {
      Instant deadline = Instant.now().plus(timeout);
      var connection = (HttpURLConnection) URI.create(source.url).toURL().openConnection();
      connection.setConnectTimeout((int) timeout.toMillis());
      connection.setReadTimeout((int) timeout.toMillis());
      connection.setInstanceFollowRedirects(false);
      try (InputStream in = connection.getInputStream()) {
        var body = new ByteArrayOutputStream();
        byte[] piece = new byte[16 << 10];
        for (int read; body.size() <= CrlFormat.MAX_BYTES && (read = in.read(piece)) >= 0; ) {
          if (Instant.now().isAfter(deadline)) {
            throw new IOException("it took longer than " + timeout.toMillis() + " ms");
          }
          body.write(piece, 0, read);
        }
        return body.toByteArray();
      } finally {
        connection.disconnect();
      }
    }
  }
}
