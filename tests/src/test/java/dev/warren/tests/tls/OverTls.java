package dev.warren.tests.tls;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DefaultSaslConfig;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A Warren, not yet started, with a TLS listener and its files; and clients for it. */
abstract class OverTls {
  final int port = WarrenProcess.freePort();
  WarrenProcess warren;
  Identity root;
  Identity server;
  Path certFile;
  Path keyFile;
  Path caFile;

  @BeforeEach
  void prepare(WarrenProcess process, @TempDir Path directory) throws Exception {
    root = Identity.root("CN=Root");
    server = root.issue("CN=server");
    certFile = directory.resolve("cert.pem");
    keyFile = directory.resolve("key.pem");
    caFile = Files.writeString(directory.resolve("ca.pem"), root.certificatePem());
    install(server);
    warren =
        process.withSettings(
            "listeners.ssl.1 = 127.0.0.1:" + port,
            "ssl_handshake_timeout = 600000",
            "ssl_options.certfile = " + certFile,
            "ssl_options.keyfile = " + keyFile,
            "ssl_options.cacertfile = " + caFile);
  }

  void install(Identity identity) throws IOException {
    Files.writeString(certFile, identity.certificatePem());
    Files.writeString(keyFile, identity.keyPem());
  }

  /** Logs in as guest, and shows this certificate if it is asked for one. */
  ConnectionFactory client(@Nullable Identity identity) throws Exception {
    ConnectionFactory factory = warren.broker().factory();
    factory.setPort(port);
    factory.useSslProtocol(context(identity));
    factory.enableHostnameVerification();
    return factory;
  }

  ConnectionFactory externalClient(@Nullable Identity identity) throws Exception {
    ConnectionFactory factory = client(identity);
    factory.setSaslConfig(DefaultSaslConfig.EXTERNAL);
    return factory;
  }

  SSLSession handshake(String protocol, String... ciphers) throws Exception {
    try (var socket =
        (SSLSocket) context(null).getSocketFactory().createSocket("127.0.0.1", port)) {
      socket.setEnabledProtocols(new String[] {protocol});
      if (ciphers.length > 0) {
        socket.setEnabledCipherSuites(ciphers);
      }
      socket.startHandshake();
      return socket.getSession();
    }
  }

  X509Certificate served() throws Exception {
    return (X509Certificate) handshake("TLSv1.3").getPeerCertificates()[0];
  }

  SSLContext context(@Nullable Identity identity) throws Exception {
    KeyStore trusted = KeyStore.getInstance("JKS");
    trusted.load(null, null);
    trusted.setCertificateEntry("root", root.certificate());
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted);

    SSLContext context = SSLContext.getInstance("TLS");
    context.init(
        identity == null ? new KeyManager[0] : identity.keyManagers(),
        trust.getTrustManagers(),
        null);
    return context;
  }
}
