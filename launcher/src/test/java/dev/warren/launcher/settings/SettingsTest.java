package dev.warren.launcher.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.events.EventOptions;
import dev.warren.broker.node.Interceptors;
import dev.warren.broker.topology.NodeRules;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.launcher.settings.Alarms.Absolute;
import dev.warren.launcher.settings.Alarms.Relative;
import dev.warren.launcher.settings.FirstStart.Permissions;
import dev.warren.management.http.HeaderOptions;
import dev.warren.management.http.PortOptions;
import dev.warren.management.http.StatsOptions;
import dev.warren.queues.definition.QueueType;
import dev.warren.server.Credentials;
import dev.warren.server.tls.CertificateName.Distinguished;
import dev.warren.server.tls.DiallingTls;
import dev.warren.server.tls.Revocation;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Level;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest extends OnFiles {
  @Test
  void rabbitMqsVariablesWinOverTheFileUnlessTheyAreEmpty() throws IOException {
    environment.putAll(
        Map.of(
            "RABBITMQ_DEFAULT_USER",
            "ann\r",
            "RABBITMQ_DEFAULT_PASS",
            "p#$(x)",
            "RABBITMQ_DEFAULT_VHOST",
            ""));

    FirstStart first = read("default_user = bob", "default_vhost = hr").firstStart();
    assertThat(List.of(first.user(), first.password().reveal(), first.vhost()))
        .containsExactly("ann", "p#$(x)", "hr");
    assertThat(Settings.defaults(environment).firstStart().user()).isEqualTo("ann");

    environment.put("RABBITMQ_DEFAULT_PASS", "encrypted:hush");
    assertThat(error("")).startsWith("RABBITMQ_DEFAULT_PASS must be").doesNotContain("hush");
  }

  @Test
  void trueAndFalseAreReadInAnyCase() throws IOException {
    assertThat(
            read("loopback_users.ann = TRUE", "loopback_users.guest = False")
                .access()
                .loopbackUsers())
        .containsExactly("ann");
  }

  @Test
  void hasRabbitMqsDefaults() throws IOException {
    Settings settings = Settings.defaults(Map.of());
    assertThat(read("")).isEqualTo(settings);
    assertThat(settings.listeners().tcp()).containsExactly(new InetSocketAddress(5672));
    assertThat(settings.protocol())
        .isEqualTo(
            new Protocol(
                60,
                131072,
                2047,
                64,
                256,
                Integer.MAX_VALUE,
                Duration.ofSeconds(10),
                false,
                134217728));
    assertThat(settings.access())
        .isEqualTo(
            new Access(
                List.of("PLAIN", "AMQPLAIN"),
                Optional.of(new Credentials("guest", "guest")),
                Set.of("guest"),
                new Distinguished()));
    assertThat(settings.firstStart())
        .isEqualTo(
            new FirstStart(
                "/",
                "guest",
                new Secret("guest"),
                List.of("administrator"),
                new Permissions(".*", ".*", ".*")));
    assertThat(settings.queues().consumerTimeout()).isEqualTo(Duration.ofMinutes(30));
    assertThat(settings.prometheus().tcp())
        .contains(new InetSocketAddress(NetUtil.LOCALHOST4, 15692));
    assertThat(settings.alarms())
        .isEqualTo(new Alarms(new Relative(0.6), new Absolute(50_000_000)));
  }

  @Test
  void readsEverySupportedKey() throws IOException {
    Settings settings =
        read(
            """
            node.name = n1
            cluster_name = dc1
            listeners.tcp.default = 127.0.0.1:5673
            tcp_listen_options.backlog = 64
            tcp_listen_options.nodelay = false
            tcp_listen_options.keepalive = true
            tcp_listen_options.sndbuf = 1000
            tcp_listen_options.recbuf = 2000
            heartbeat = 0
            frame_max = 64KB
            channel_max = 0
            handshake_timeout = 500
            max_message_size = 1MiB
            auth_mechanisms.2 = PLAIN
            auth_mechanisms.1 = AMQPLAIN
            loopback_users.guest = false
            loopback_users.ops = true
            default_vhost = shop
            default_user = ops
            default_pass = hunter2
            default_user_tags.monitoring = true
            default_user_tags.management = false
            default_permissions.configure = ''
            default_permissions.write = ^w
            default_permissions.read = ^r
            default_queue_type = quorum
            consumer_timeout = 7200000
            storage.shards = 3
            mesh.exchanges = ^md
            mesh.peers.dc2.uri = amqps://u:hunter2@a/  amqp://b/v
            vm_memory_high_watermark.absolute = 1GiB
            vm_memory_high_watermark.relative = 0.4
            disk_free_limit.relative = 1.5
            log.console.level = debug
            prometheus.tcp.ip = 0.0.0.0
            prometheus.tcp.port = 9419
            prometheus.path = /m/
            prometheus.return_per_object_metrics = true
            """);
    assertThat(settings)
        .isEqualTo(
            new Settings(
                new Identity("n1", "dc1", Optional.empty()),
                new Listeners(
                    List.of(new InetSocketAddress(NetUtil.LOCALHOST4, 5673)),
                    List.of(),
                    Optional.empty(),
                    Revocation.NONE,
                    false,
                    64,
                    false,
                    true,
                    Optional.of(1000),
                    Optional.of(2000)),
                new Management(
                    Optional.of(new InetSocketAddress(15672)),
                    PortOptions.DEFAULT,
                    List.of(),
                    20_000_000,
                    Duration.ofHours(8),
                    "",
                    new HeaderOptions(Set.of(), Duration.ofMinutes(30), Map.of(), false),
                    Set.of(),
                    new StatsOptions(false, false)),
                new Prometheus(
                    Optional.of(new InetSocketAddress(9419)),
                    PortOptions.DEFAULT,
                    Optional.empty(),
                    "/m",
                    true,
                    false),
                new Protocol(
                    0,
                    65536,
                    65535,
                    64,
                    256,
                    Integer.MAX_VALUE,
                    Duration.ofMillis(500),
                    false,
                    1048576),
                new MeshKeys(
                    Optional.of("^md"),
                    Map.of(
                        "dc2",
                        List.of(
                            BrokerUri.parse("amqps://u:hunter2@a/"),
                            BrokerUri.parse("amqp://b/v"))),
                    false),
                List.of(),
                new Access(
                    List.of("AMQPLAIN", "PLAIN"),
                    Optional.empty(),
                    Set.of("ops"),
                    new Distinguished()),
                Settings.defaults(Map.of()).auth(),
                new FirstStart(
                    "shop",
                    "ops",
                    new Secret("hunter2"),
                    List.of("monitoring"),
                    new Permissions("", "^w", "^r")),
                new BootImport(List.of(), Optional.empty(), false),
                new Queues(Duration.ofHours(2), 3),
                new KeyFiles(null, null),
                NodeRules.of(QueueType.QUORUM),
                new Labels(Map.of(), Map.of(), Map.of()),
                new LinkDefaults(DiallingTls.DEFAULT, false),
                new Alarms(new Absolute(1 << 30), new Relative(1.5)),
                Map.of(),
                new EventKeys(
                    new EventOptions("shop", false, false, null),
                    Level.INFO,
                    false,
                    Interceptors.NONE),
                Level.FINE,
                false,
                settings.keysInForce(),
                List.of()));
    assertThat(settings.alarms().diskFreeLimit().bytes(1000)).isEqualTo(1500);
    assertThat(settings.toString()).doesNotContain("hunter2");
  }

  @Test
  void refusesAMeshThatCannotWork() throws IOException {
    assertThat(error("mesh.exchanges = (")).contains("must be a regular expression");
    assertThat(error("mesh.peers.dc2.uri = amqp://u:hunter2@a/b/c"))
        .contains("must be one or more URIs")
        .doesNotContain("hunter2");
    assertThat(error("mesh.peers.dc2.uri = amqp://")).contains("must be one or more URIs");
    assertThat(error("mesh.peers.dc2.url = amqp://a"))
        .contains("the nearest is mesh.peers.dc2.uri");
  }

  @Test
  void readsListeners() throws IOException {
    Settings settings =
        read(
            "listeners.tcp.1 = 1",
            "listeners.tcp.2 = ::1:2",
            "listeners.tcp.3 = [::1]:3",
            "listeners.tcp.4 = 0.0.0.0:4",
            "listeners.tcp.5 = :::4");
    assertThat(settings.listeners().tcp())
        .containsExactly(
            new InetSocketAddress(1),
            new InetSocketAddress(NetUtil.LOCALHOST6, 2),
            new InetSocketAddress(NetUtil.LOCALHOST6, 3),
            new InetSocketAddress(4));
    assertThat(read("listeners.tcp = none", "listeners.tcp.1 = 1").listeners().tcp()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "verify = verify_peer, needs ssl_options.cacertfile",
    "fail_if_no_peer_cert = true, needs ssl_options.verify = verify_peer",
    "versions.1 = tlsv1.1, must include tlsv1.2 or tlsv1.3"
  })
  void refusesTlsOptionsThatDoNotFitTogether(String option, String complaint) throws IOException {
    assertThat(error("listeners.ssl.1 = 5671", "ssl_options.certfile = c", "ssl_options." + option))
        .contains(complaint);
  }

  @Test
  void keepsGuestOnLoopbackUntilToldOtherwise() throws IOException {
    assertThat(read("loopback_users.ops = true").access().loopbackUsers())
        .containsOnly("guest", "ops");
    assertThat(read("loopback_users = none").access().loopbackUsers()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "7,7",
    "2k,2000",
    "2kiB,2048",
    "2MB,2000000",
    "2Mi,2097152",
    "2gb,2000000000",
    "2TiB,2199023255552"
  })
  void readsSizes(String written, long bytes) throws IOException {
    assertThat(read("disk_free_limit.absolute = " + written).alarms().diskFreeLimit())
        .isEqualTo(new Absolute(bytes));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          heartbeat | 60s
          heartbeat | 65536
          heartbeat | 99999999999999999999
          frame_max | 4095
                    max_message_size | 0

          consumer_timeout | 0
          storage.shards | 0
          storage.shards | 65
          listeners.tcp | 5672
          listeners.tcp.1 | localhost:5672
          listeners.tcp.1 | 127.0.0.1
          listeners.tcp.1 | 127.0.0.1:70000
          loopback_users.guest | yes
          auth_mechanisms.1 | GSSAPI
          default_permissions.read | (
          default_queue_type | lazy
          vhost_max | -1
          default_policies.operator.a.expires | 1x
          default_users.a.read | (
          vm_memory_high_watermark.relative | 60
          vm_memory_high_watermark.relative | 0,6
          disk_free_limit.absolute | 1.5GB
          disk_free_limit.absolute | 99999999PB
          log.console.level | verbose
          management.tcp.port | http
          prometheus.tcp.ip | 127.0.0
          """)
  void refusesAWrongValue(String key, String value) throws IOException {
    assertThat(error(key + " = " + value))
        .startsWith("w.conf:1: " + key + " must be ")
        .endsWith(", not '" + value + "'");
  }

  @ParameterizedTest
  @CsvSource({
    "hearbeat,heartbeat",
    "Heartbeat,heartbeat",
    "listener.tcp.default,listeners.tcp.default",
    "management.tpc.port,management.tcp.port",
    "log.console.levl,log.console.level",
    "ssl_options.verfy,ssl_options.verify",
    "auth_backend.1,auth_backends.1",
    "mqt.listeners.tcp.1,mqtt.listeners.tcp.1"
  })
  void namesTheNearestKey(String typed, String meant) throws IOException {
    assertThat(error("", typed + " = 1"))
        .isEqualTo("w.conf:2: " + typed + " is not a setting; the nearest is " + meant);
  }

  @Test
  void listsEachIgnoredKeyOnce() throws IOException {
    Settings settings =
        read(
            "net_ticktime = 60",
            "heartbeat = 5",
            "management.rates_mode = basic",
            "definitions.tls.crl_check = false",
            "mqtt.listeners.tcp.1 = 1883",
            "net_ticktime = 30");
    assertThat(settings.ignoredKeys())
        .containsExactly(
            "net_ticktime",
            "management.rates_mode",
            "definitions.tls.crl_check",
            "mqtt.listeners.tcp.1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "amqp_client.ssl_options.crl_check = true",
        "ssl_options.cacerts.1 = MIIB",
        "management.listener.ssl_opts.key.RSAPrivateKey = MIIB",
        "definitions.tls.crl_check = true"
      })
  void refusesWhatItCannotGive(String line) throws IOException {
    assertThat(error(line))
        .startsWith("w.conf:1: " + line.substring(0, line.indexOf(' ')) + " can")
        .contains(": Warren ");
  }
}
