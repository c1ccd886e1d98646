package dev.warren.launcher.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TermSettingsTest extends OnFiles {
  private Settings terms(String text) throws IOException {
    return Settings.read(write("rabbitmq.config", text), environment);
  }

  @Test
  void termsMeanWhatTheLinesOfASettingsFileDo() throws IOException {
    Settings fromLines =
        read(
            """
            listeners.tcp.1 = 5000
            listeners.tcp.2 = 127.0.0.1:5001
            listeners.tcp.3 = ::1:5002
            listeners.ssl.1 = 5003
            ssl_options.certfile = c.pem
            ssl_options.cacertfile = ca.pem
            ssl_options.verify = verify_peer
            ssl_options.versions.1 = tlsv1.3
            tcp_listen_options.backlog = 7
            loopback_users = none
            auth_mechanisms.1 = EXTERNAL
            default_user = me
            default_user_tags.monitoring = true
            default_permissions.configure = ^a
            default_permissions.write = ^b
            default_permissions.read = ''
            default_queue_type = quorum
            vm_memory_high_watermark.absolute = 2GiB
            disk_free_limit.relative = 1.5
            log.console.level = error
            management.tcp.port = 5004
            management.tcp.ip = 127.0.0.1
            management.ssl.port = 5005
            management.ssl.certfile = m.pem
            load_definitions = d.json
            prometheus.tcp.listener = none
            """);
    Settings fromTerms =
        Settings.read(
            write(
                "other/any.config",
                """
                [{rabbit, [
                   {tcp_listeners, [5000, {"127.0.0.1", 5001}, {{0,0,0,0,0,0,0,1}, 5002}]},
                   {ssl_listeners, [5003]},
                   {ssl_options, [{certfile, "c.pem"}, {cacertfile, "ca.pem"},
                                  {verify, verify_peer}, {versions, ['tlsv1.3']}]},
                   {tcp_listen_options, [{backlog, 7}]},
                   {loopback_users, []}, {auth_mechanisms, ['EXTERNAL']},
                   {default_user, <<"me">>}, {default_user_tags, [monitoring]},
                   {default_permissions, [<<"^a">>, <<"^b">>, <<>>]},
                   {default_queue_type, rabbit_quorum_queue},
                   {vm_memory_high_watermark, {absolute, "2G"}},
                   {disk_free_limit, {mem_relative, 1.5}},
                   {log, [{console, [{level, error}]}]}]},
                 {rabbitmq_management, [
                   {tcp_config, [{port, 5004}, {ip, {127,0,0,1}}]},
                   {ssl_config, [{port, 5005}, {certfile, "m.pem"}]},
                   {load_definitions, "d.json"}]},
                 {rabbitmq_prometheus, [{tcp_config, []}]}].
                """),
            environment);
    assertThat(fromTerms)
        .usingRecursiveComparison()
        .withEqualsForFieldsMatchingRegexes(Objects::equals, "[^.]+")
        .ignoringFields("keysInForce")
        .isEqualTo(fromLines);
  }

  @Test
  void advancedConfigReplacesWhatTheSettingsFileSays() throws IOException {
    write(
        "advanced.config", "[{rabbit, [{tcp_listeners, [5001]}, {consumer_timeout, undefined}]}].");
    Settings settings = read("listeners.tcp.default = 5000", "heartbeat = 7");
    assertThat(settings.listeners().tcp()).containsExactly(new InetSocketAddress(5001));
    assertThat(settings.protocol().heartbeatSeconds()).isEqualTo(7);
    assertThat(settings.queues().consumerTimeout()).isGreaterThan(Duration.ofDays(10_000));
  }

  @Test
  void aTermIsTakenAsWritten() throws IOException {
    assertThat(
            terms("[{rabbit, [{default_pass, <<\"$(x)\">>}]}].").firstStart().password().reveal())
        .isEqualTo("$(x)");
  }

  @Test
  void theRestIsListedAsIgnored() throws IOException {
    assertThat(
            terms(
                    """
                    [{kernel, [{net_ticktime, 60}]},
                     {rabbit, [{credit_flow_default_credit, {400, 200}},
                               {auth_backends, [rabbit_auth_backend_internal]}]}].
                    """)
                .ignoredKeys())
        .containsExactly("kernel.net_ticktime", "credit_flow_default_credit");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {rabbitmq_auth_backend_ldap, [{tag_queries, [{a, {in_grop, "b"}}]}]} | expected an LDAP query
          {rabbit, [{ssl_options, [{verify_fun, {m, f}}]}]}           | ssl_options.verify_fun cannot be honoured
          {rabbitmq_management, [{listener, [{ssl_opts, [{verify_fun, f}]}]}]} | management.listener.ssl_opts.verify_fun cannot be honoured
          {rabbitmq_prometheus, [{ssl_config, [{verify_fun, f}]}]}  | prometheus.ssl.verify_fun cannot be honoured
          {rabbit, [{default_pass, {encrypted, <<"x">>}}]}            | 2:26: an encrypted value needs a passphrase
          {rabbit, [{default_pass, {a, b, c}}]}                       | default_pass must be
          {rabbit, [{heartbeat, soon}]}                               | 2:23: heartbeat must be a whole number
          {rabbit, [{heartbeat, [1]}]}                                | 2:24: heartbeat must be a whole number
          {rabbit, [{heartbeat, 1}, {heartbeat, 2}]}                  | 2:27: heartbeat is given twice in rabbit
          {rabbit, [{heartbeat 1}]}                                   | 2:22: expected a comma
          """)
  void stopsTheStart(String section, String message) throws IOException {
    assertThat(errorIn(write("rabbitmq.config", "[\n" + section + "].")))
        .startsWith("rabbitmq.config:2:")
        .contains(message);
  }
}
