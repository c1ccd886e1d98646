package dev.warren.server.tls;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;

/** Sets up TLS for a connection that this node opens. It reads the PEM files anew each time. */
public final class DiallingTls {
  private DiallingTls() {}

  /**
   * Verifies the peer's chain and name, unless told otherwise. It reads files, and so blocks.
   *
   * @param options by the names that they have in a URI's query
   */
  public static SslHandler newHandler(String host, int port, Map<String, String> options)
      throws IOException {
    SslContextBuilder builder = SslContextBuilder.forClient().sslProvider(SslProvider.JDK);
    boolean verifies = !"verify_none".equals(options.get("verify"));
    String authorities = options.get("cacertfile");
    if (!verifies) {
      builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
    } else if (authorities != null) {
      builder.trustManager(PemFile.read("cacertfile", Path.of(authorities)).certificates());
    }
    String certificate = options.get("certfile");
    if (certificate != null) {
      PemFile key = PemFile.read("keyfile", Path.of(options.getOrDefault("keyfile", certificate)));
      builder.keyManager(
          key.key(options.getOrDefault("password", ""), "the URI's password parameter"),
          PemFile.read("certfile", Path.of(certificate)).certificates());
    }
    String indicated = options.getOrDefault("server_name_indication", host);
    boolean indicates = !indicated.equals("disable");
    String name = indicates ? indicated : host;
    SslHandler handler = builder.build().newHandler(ByteBufAllocator.DEFAULT, name, port);
    SSLParameters parameters = handler.engine().getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm(verifies ? "HTTPS" : "");
    boolean isAddress = NetUtil.isValidIpV4Address(name) || NetUtil.isValidIpV6Address(name);
    parameters.setServerNames(indicates && !isAddress ? List.of(new SNIHostName(name)) : List.of());
    handler.engine().setSSLParameters(parameters);
    return handler;
  }
}
