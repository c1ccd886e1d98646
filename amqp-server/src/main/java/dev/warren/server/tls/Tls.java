package dev.warren.server.tls;

import dev.warren.concurrent.Futures;
import dev.warren.concurrent.LogEvents;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts new connections with the latest usable certificate files. It polls their content, so
 * they may be rewritten, renamed into place or swapped by a symbolic link.
 */
public final class Tls implements AutoCloseable {
  private static final long CHECK_MS = 1_000;

  static {
    // No AMQP client needs renegotiation, which would let one force endless handshakes.
    System.setProperty("jdk.tls.rejectClientInitiatedRenegotiation", "true");
  }

  /** The files, or why they could not be read. */
  private record Snapshot(@Nullable TlsFiles files, @Nullable String problem) {}

  private final TlsOptions options;
  private final RevocationCheck revocation;
  private final ScheduledExecutorService watcher =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("warren-tls", true));
  private volatile SslContext context;
  private volatile Instant expiry;
  private Snapshot latest;
  private Snapshot handled;

  private Tls(TlsOptions options, TlsFiles files) throws IOException {
    this.options = options;
    this.revocation = new RevocationCheck(options.revocation());
    this.context = load(files);
    this.expiry = files.expiry();
    this.latest = new Snapshot(files, null);
    this.handled = latest;
  }

  /** Reads the files, and goes on watching them. An exception names the setting and the file. */
  public static Tls open(TlsOptions options) throws IOException {
    Tls tls = new Tls(options, TlsFiles.read(options));
    Futures.every(tls.watcher, CHECK_MS, CHECK_MS, tls::check);
    Futures.every(tls.watcher, CHECK_MS, CHECK_MS, tls.revocation::refresh);
    return tls;
  }

  /**
   * Returns a file's certificates, or throws if there are none. An error begins with {@code what}
   * and the path.
   */
  public static List<X509Certificate> certificatesIn(String what, Path pemFile) throws IOException {
    return PemFile.read(what, pemFile).certificates();
  }

  /** Returns the JDK's trust manager for these authorities alone. */
  public static X509TrustManager trusting(List<X509Certificate> authorities)
      throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (X509Certificate authority : authorities) {
      store.setCertificateEntry(Integer.toString(store.size()), authority);
    }
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(store);
    return (X509TrustManager) factory.getTrustManagers()[0];
  }

  public SslHandler newHandler(ByteBufAllocator allocator) {
    SslHandler handler = context.newHandler(allocator, revocation.executor());
    handler.setHandshakeTimeoutMillis(options.handshakeTimeout().toMillis());
    return handler;
  }

  /** Returns when the certificate in use expires. */
  public Instant expiry() {
    return expiry;
  }

  /** Reloads the files once two reads in a row agree, so that a renewal has time to finish. */
  private void check() {
    Snapshot before = latest;
    latest = readFiles();
    if (!latest.equals(before) || latest.equals(handled)) {
      return;
    }
    handled = latest;
    String problem = latest.problem;
    try {
      if (latest.files != null) {
        context = load(latest.files);
        expiry = latest.files.expiry();
      }
    } catch (IOException | RuntimeException e) {
      problem = Objects.requireNonNullElse(e.getMessage(), e.toString());
    }
    if (problem != null) {
      LogEvents.of("tls.not_reloaded").warn("Keeping the TLS certificates in use: {}", problem);
    }
  }

  private Snapshot readFiles() {
    try {
      return new Snapshot(TlsFiles.read(options), null);
    } catch (IOException e) {
      return new Snapshot(null, e.getMessage());
    }
  }

  private SslContext load(TlsFiles files) throws IOException {
    SslContext loaded = files.context(options, revocation);
    X509Certificate certificate = files.serverCertificate();
    Instant end = files.expiry();
    if (end.isBefore(Instant.now())) {
      LogEvents.of("tls.certificate_expired")
          .warn("The TLS certificate in {} expired at {}", options.certFile(), end);
    } else {
      LogEvents.of("tls.certificate_loaded")
          .info(
              "Using the TLS certificate of {}, valid until {}",
              certificate.getSubjectX500Principal().getName(),
              end);
    }
    return loaded;
  }

  @Override
  public void close() {
    watcher.shutdown();
    revocation.close();
  }
}
