package dev.warren.server.tls;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.NetUtil;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;

/**
 * Sets up TLS for the connections that this node opens. It reads the PEM files anew each time.
 *
 * @param settings the prefix of the keys that these come from
 * @param defaults the options of a URI that does not give them
 * @param protocols by their JDK names
 * @param ciphers as in {@link TlsOptions}, but none means the JDK's
 */
public record DiallingTls(
    String settings, Map<String, String> defaults, List<String> protocols, List<String> ciphers) {
  /** The prefix of the settings for links. */
  public static final String FOR_LINKS = "amqp_client.ssl_options";

  public static final DiallingTls DEFAULT =
      new DiallingTls(FOR_LINKS, Map.of(), List.of("TLSv1.3", "TLSv1.2"), List.of());

  /** Reads the default files, and throws if one cannot be used. */
  public void check() throws IOException {
    context(defaults);
  }

  /**
   * Verifies the peer's chain and name, unless told otherwise. It reads files, and so blocks.
   *
   * @param query options by the names that they have in a URI's query
   */
  public SslHandler newHandler(String host, int port, Map<String, String> query)
      throws IOException {
    Map<String, String> options = new HashMap<>(defaults);
    options.putAll(query);
    String indicated = options.getOrDefault("server_name_indication", host);
    boolean indicates = !indicated.equals("disable");
    String name = indicates ? indicated : host;
    SslHandler handler = context(options).newHandler(ByteBufAllocator.DEFAULT, name, port);
    SSLParameters parameters = handler.engine().getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm(verifies(options) ? "HTTPS" : "");
    boolean isAddress = NetUtil.isValidIpV4Address(name) || NetUtil.isValidIpV6Address(name);
    parameters.setServerNames(indicates && !isAddress ? List.of(new SNIHostName(name)) : List.of());
    handler.engine().setSSLParameters(parameters);
    return handler;
  }

  /** Returns a builder of HTTP clients that use the default files. */
  public HttpClient.Builder httpClient() throws IOException {
    JdkSslContext context = jdkContext();
    return HttpClient.newBuilder()
        .sslContext(context.context())
        .sslParameters(
            new SSLParameters(
                context.cipherSuites().toArray(String[]::new), protocols.toArray(String[]::new)));
  }

  /** Reads the default files, for a client that makes its own sockets and checks names itself. */
  public JdkSslContext jdkContext() throws IOException {
    return (JdkSslContext) context(defaults);
  }

  public boolean verifies() {
    return verifies(defaults);
  }

  private SslContext context(Map<String, String> options) throws IOException {
    SslContextBuilder builder =
        SslContextBuilder.forClient().sslProvider(SslProvider.JDK).protocols(protocols);
    if (!ciphers.isEmpty()) {
      try {
        builder.ciphers(Ciphers.choose(settings, ciphers));
      } catch (GeneralSecurityException e) {
        throw new IOException("this JDK offers no TLS", e);
      }
    }
    if (!verifies(options)) {
      builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
    } else if (options.containsKey("cacertfile") || options.containsKey("cacerts")) {
      builder.trustManager(authorities(options));
    }
    String certificate = options.get("certfile");
    if (certificate != null) {
      PemFile key = read("keyfile", options.getOrDefault("keyfile", certificate));
      builder.keyManager(
          key.key(
              options.getOrDefault("password", ""),
              "the URI's password parameter or " + settings + ".password"),
          read("certfile", certificate).certificates());
    }
    return builder.build();
  }

  private List<X509Certificate> authorities(Map<String, String> options) throws IOException {
    List<X509Certificate> authorities = new ArrayList<>();
    String file = options.get("cacertfile");
    if (file != null) {
      authorities.addAll(read("cacertfile", file).certificates());
    }
    String given = options.get("cacerts");
    for (String each : given == null ? new String[0] : given.split(",", -1)) {
      try {
        var der = new ByteArrayInputStream(Base64.getDecoder().decode(each));
        authorities.add(
            (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(der));
      } catch (CertificateException | IllegalArgumentException e) {
        throw new IOException(
            "cacerts must be certificates in Base64, with commas between them", e);
      }
    }
    return authorities;
  }

  private PemFile read(String option, String file) throws IOException {
    return PemFile.read(
        file.equals(defaults.get(option)) ? settings + "." + option : option, Path.of(file));
  }

  private static boolean verifies(Map<String, String> options) {
    return !"verify_none".equals(options.get("verify"));
  }

  /** Leaves out the password. */
  @Override
  public String toString() {
    return "TLS with " + defaults.keySet();
  }
}
