package dev.warren.launcher.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.management.http.Restriction;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManagementTest extends OnFiles {
  private static final String CERTIFICATE = "management.ssl.certfile = server.pem";

  @Test
  void httpsReplacesPlainHttpUnlessThatIsAskedForToo() throws IOException {
    Management secure = read(CERTIFICATE).management();
    assertThat(secure.https().get(0).address()).isEqualTo(new InetSocketAddress(15671));
    assertThat(secure.tcp()).isEmpty();
    assertThat(read(CERTIFICATE, "management.tcp.port = 80").management().tcp())
        .contains(new InetSocketAddress(80));
  }

  @Test
  void theOlderKeysStillKeepThePortOnLoopback() throws IOException {
    assertThat(
            read("management.listener.ip = 127.0.0.1", "management.listener.port = 81")
                .management()
                .tcp())
        .contains(new InetSocketAddress(NetUtil.LOCALHOST4, 81));
    assertThat(read("management.tcp.listener = none").management().tcp()).isEmpty();
  }

  @Test
  void httpsNamesTheKeyThatItLacks() throws IOException {
    assertThat(error("management.ssl.port = 443"))
        .isEqualTo("management.ssl.port needs management.ssl.certfile");
    assertThat(error(CERTIFICATE, "management.ssl.verify = verify_peer"))
        .isEqualTo("management.ssl.verify = verify_peer needs management.ssl.cacertfile");
  }

  @Test
  void theOlderKeysMayAskForHttpsAloneOrBesideTheOtherPorts() throws IOException {
    String older =
        "management.listener.port = 444\nmanagement.listener.ssl = true\nmanagement.listener.ssl_opts.certfile = old.pem";
    Management alone = read(older).management();
    assertThat(alone.tcp()).isEmpty();
    assertThat(alone.https())
        .singleElement()
        .satisfies(
            https -> {
              assertThat(https.address().getPort()).isEqualTo(444);
              assertThat(https.tls().certFile()).hasFileName("old.pem");
            });
    Management all = read(older, CERTIFICATE, "management.tcp.port = 80").management();
    assertThat(all.tcp()).contains(new InetSocketAddress(80));
    assertThat(all.https()).map(https -> https.address().getPort()).containsExactly(15671, 444);
    assertThat(error("management.listener.ssl = true"))
        .isEqualTo("management.listener.ssl = true needs management.listener.ssl_opts.certfile");
    assertThat(error(older, "management.listener.ssl_opts.crl_check = peer"))
        .contains("crl_check needs management.listener.ssl_opts.verify = verify_peer");
  }

  @ParameterizedTest
  @CsvSource({"/broker,/broker", "broker/,/broker", "/a//b/,/a/b", "/,''"})
  void aPrefixReadsTheSameWithOrWithoutItsSlashes(String written, String prefix)
      throws IOException {
    assertThat(read("management.path_prefix = " + written).management().pathPrefix())
        .isEqualTo(prefix);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/a/../b", "/:vhost", "/a b", "/*"})
  void aPrefixThatNoRequestCouldMatchIsRefused(String written) throws IOException {
    assertThat(error("management.path_prefix = " + written)).contains("a path such as /broker");
  }

  @Test
  void aFileOfTermsSetsTheSameAsTheKeys() throws IOException {
    Management byKeys =
        read(
                "management.cors.allow_origins.a = https://a.example",
                "management.cors.max_age = 5",
                "management.csp.policy = default-src 'self'; img-src *",
                "management.hsts.policy = max-age=1",
                "management.http.hide_allow_header = true",
                "management.tcp.compress = true",
                "management.tcp.max_connections = infinity",
                "management.restrictions.quorum_queue_replica_operations.disabled = true")
            .management();
    write(
        "advanced.config",
        """
    [{rabbitmq_management, [
      {cors_allow_origins, ["https://a.example"]}, {cors_max_age, 5},
      {content_security_policy, "default-src 'self';
                                 img-src *"},
      {strict_transport_security, "max-age=1"}, {hide_http_allow_header, true},
      {tcp_config, [{max_connections, infinity}, {cowboy_opts, [{compress, true}]}]},
      {restrictions, [{quorum_queue_replica_operations, [{disabled, true}]}]}]}].
    """);
    assertThat(read("").management()).isEqualTo(byKeys);
    assertThat(byKeys.headers().headers()).hasSize(2);
    assertThat(byKeys.restrictions()).containsOnly(Restriction.REPLICA_OPERATIONS);
  }
}
