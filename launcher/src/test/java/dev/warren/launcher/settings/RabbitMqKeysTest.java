package dev.warren.launcher.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.topology.Feature;
import dev.warren.server.Credentials;
import dev.warren.server.tls.TlsOptions;
import io.netty.handler.ssl.ClientAuth;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RabbitMqKeysTest extends OnFiles {
  @Test
  void newerNamesWinOverOlderOnesAndTermsOverBoth() throws IOException {
    String lines = "channel_max = 1\nmax_channels_per_connection = 64\nmax_connections = 500";
    assertThat(read(lines).protocol().channelMax()).isEqualTo(64);
    assertThat(read(lines).protocol().connectionMax()).isEqualTo(500);
    assertThat(read(lines, "ranch_connection_max = 9").protocol().connectionMax()).isEqualTo(9);

    write("advanced.config", "[{rabbit, [{channel_max, 7}]}].");
    assertThat(read(lines).protocol().channelMax()).isEqualTo(7);
  }

  @Test
  void aSizeThatOnlyRabbitMqAllowsIsLoweredAndNamed() throws IOException {
    Settings settings = read("max_message_size = 536870912", "frame_max = 2MB");

    assertThat(settings.protocol().maxMessageBytes()).isEqualTo(128 << 20);
    assertThat(settings.protocol().frameMaxBytes()).isEqualTo(1 << 20);
    assertThat(settings.ignoredKeys())
        .containsExactly("frame_max above 1 MiB", "max_message_size above 128 MiB");
  }

  @ParameterizedTest
  @CsvSource({
    "heartbeat = 1, PLAIN AMQPLAIN, guest",
    "anonymous_login_user = app, PLAIN AMQPLAIN ANONYMOUS, app",
    "auth_mechanisms.1 = ANONYMOUS, ANONYMOUS, guest",
    "auth_mechanisms.1 = PLAIN;anonymous_login_user = app, PLAIN,",
    "auth_mechanisms.1 = PLAIN;auth_mechanisms.2 = ANONYMOUS;anonymous_login_user = none, PLAIN,"
  })
  void anonymousLoginsOver091MustBeAskedFor(String lines, String offered, @Nullable String user)
      throws IOException {
    Access access = read(lines.split(";", -1)).access();

    assertThat(String.join(" ", access.mechanisms())).isEqualTo(offered);
    assertThat(access.anonymous().map(Credentials::user)).isEqualTo(Optional.ofNullable(user));
  }

  @Test
  void linesAndTermsGiveTheSameRulesAndDefaults() throws IOException {
    Settings lines =
        read(
            """
            default_users.mon.password = hunter2
            default_users.mon.tags = monitoring, management
            default_limits.vhosts.1.pattern = ^dev
            default_limits.vhosts.1.max_queues = 10
            default_policies.operator.cap.message_ttl = 1d2h
            default_policies.operator.cap.max_length_bytes = 1MB
            default_policies.operator.cap.classic_queues.ha_mode = nodes
            default_policies.operator.cap.classic_queues.ha_params = a,b
            queue_types.stream.enabled = false
            deprecated_features.permit.global_qos = false
            runtime_parameters.limits.shovel = 2
            anonymous_login_user = mon
            anonymous_login_pass = hunter2
            cluster_tags.region = eu
            consumer_timeout = 99999999999999
            listeners.tcp.1 = 127.0.0.1:5000
            shovel.topology.predeclared = true
            amqp_client.ssl_options.password = hunter2
            amqp_client.ssl_options.sni = none
            amqp_client.ssl_options.versions.1 = tlsv1.2
            amqp_client.ssl_options.ciphers.1 = TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384
            """);
    Path terms =
        write(
            "other/rabbitmq.config",
            """
            [{rabbit, [
               {default_users, [{<<"mon">>, [{<<"password">>, "hunter2"}, {<<"tags">>, [monitoring, management]}]}]},
               {default_limits, [{vhosts, [{<<"1">>, [{<<"pattern">>, "^dev"}, {<<"max_queues">>, 10}]}]}]},
               {default_policies, [{operator, [{<<"cap">>, [
                 {<<"message_ttl">>, 93600000}, {<<"max_length_bytes">>, 1048576},
                 {<<"ha_mode">>, <<"nodes">>}, {<<"ha_params">>, ["a", "b"]}]}]}]},
               {stream_queues_enabled, false}, {permit_deprecated_features, #{global_qos => false}},
               {runtime_parameters, [{limits, [{<<"shovel">>, 2}]}]},
               {anonymous_login_user, <<"mon">>}, {anonymous_login_pass, <<"hunter2">>},
               {cluster_tags, [{<<"region">>, <<"eu">>}]},
               {consumer_timeout, none}, {tcp_listeners, [{"localhost", 5000}]}]},
             {rabbitmq_shovel, [{topology, [{predeclared, true}]}]},
             {amqp_client, [{ssl_options, [
               {password, "hunter2"}, {server_name_indication, disable}, {versions, ['tlsv1.2']},
               {cacerts, public_key:cacerts_get()},
               {ciphers, [{ecdhe_rsa, aes_256_gcm, aead, sha384}]}]}]}].
            """);

    Settings same = Settings.read(terms, environment);
    assertThat(same.needRestartSince(lines)).isEmpty();
    assertThat(same.ignoredKeys()).isEmpty();
    assertThat(lines.ignoredKeys()).isEmpty();
    assertThat(lines.rules().disabled()).containsOnly(Feature.STREAMS, Feature.GLOBAL_QOS);
    assertThat(lines.toString()).doesNotContain("hunter2");
  }

  @Test
  void aDefaultPolicyIsCheckedAsAnyOther() throws IOException {
    assertThat(error("default_policies.operator.cap.classic_queues.ha_mode = exactly"))
        .isEqualTo(
            "default_policies.operator.cap is no policy: ha-mode 'exactly' needs a number in 'ha-params'");
  }

  @Test
  void anUnknownCheckOnALinksPeerIsNotDropped() throws IOException {
    assertThat(
            errorIn(write("a.config", "[{amqp_client, [{ssl_options, [{verify_fun, {m, f}}]}]}].")))
        .contains("amqp_client.ssl_options.verify_fun cannot be honoured");
  }

  @Test
  void theOlderHttpsListenerFallsBackOnTheCertificateForAmqp() throws IOException {
    Settings settings =
        read(
            "listeners.ssl.1 = 5671",
            "ssl_options.certfile = c.pem",
            "ssl_options.cacertfile = ca.pem",
            "ssl_options.verify = verify_peer",
            "management.listener.ssl = true");

    TlsOptions tls = settings.management().https().get(0).tls();
    assertThat(tls.certFile()).isEqualTo(Path.of("c.pem"));
    assertThat(tls.clientAuth()).isEqualTo(ClientAuth.NONE);
  }
}
