package dev.warren.launcher.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import dev.warren.codec.QueueMethod;
import dev.warren.federation.definition.AckMode;
import dev.warren.federation.definition.Amqp10Sections;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.ShovelSpec;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShovelFilesTest extends OnFiles {
  private static final String LINES =
      """
      shovel.hr.src-uri = amqp://
      shovel.hr.src-queue = 123
      shovel.hr.dest-uri = amqp://u:hush@b
      """;

  private static String section(String shovels) {
    return "[{rabbitmq_shovel, [{shovels, [\n" + shovels + "]}]}].";
  }

  private Map<String, ShovelSpec> terms(String text) throws IOException {
    return Settings.read(write("rabbitmq.config", text), environment).shovels();
  }

  @Test
  void linesHaveTheKeysOfADynamicShovel() throws IOException {
    environment.put("PASSWORD", "hush");
    write("conf.d/more.conf", "shovel.hr.dest-uri.2 = amqps://u:$(PASSWORD)@c/v");
    Settings settings =
        read(
            LINES,
            "shovel.hr.src-prefetch-count = 7",
            "shovel.hr.dest-queue = in",
            "shovel.hr.dest-queue-args.x-max-length = 5",
            "shovel.hr.dest-queue-args.note = \"5\"",
            "shovel.operating_mode = standard");
    ShovelSpec shovel = settings.shovels().get("hr");
    assertThat(shovel.source().queue()).isEqualTo("123");
    assertThat(shovel.source().prefetch()).isEqualTo(7);
    assertThat(shovel.destination().uris())
        .extracting(BrokerUri::password)
        .containsExactly("hush", "hush");
    assertThat(shovel.destination().queueArguments())
        .isEqualTo(FieldTable.builder().put("x-max-length", 5L).put("note", "5").build());
    assertThat(settings.ignoredKeys()).containsExactly("shovel.operating_mode");
    assertThat(settings.toString()).doesNotContain("hush");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          shovel.hr.dest-qeueu = a            | w.conf:4: shovel hr: 'dest-qeueu' is not a known key
          shovel.hr.ack-mode = maybe          | w.conf:4: shovel hr: 'ack-mode' must be one of
          shovel.hr.dest-uri = u:hush@b       | w.conf:4: shovel hr: 'dest-uri': a URI must look like
          shovel.hr.src-queue.more = a        | w.conf:4: shovel.hr.src-queue.more clashes
          shovel.other.src-uri = amqp://      | w.conf:4: shovel other: exactly one of
          """)
  void aWrongLineIsNamed(String line, String message) throws IOException {
    assertThat(error(LINES + line)).startsWith(message).doesNotContain("hush");
  }

  @Test
  void endsMaySpeakAmqp10() throws IOException {
    ShovelSpec shovel =
        terms(
                section(
                    """
                    {s, [{source, [{protocol, amqp10}, {uris, ["amqp://a?hostname=vhost:v"]},
                                   {source_address, <<"/queues/a%20b">>}, {prefetch_count, 9}]},
                         {destination, [{protocol, amqp10}, {uris, ["amqps://u:p@b"]},
                                        {target_address, <<"/exchanges/x/k">>},
                                        {properties, [{subject, <<"s">>}]},
                                        {application_properties, [{<<"n">>, 1}]}]}]}
                    """))
            .get("s");

    BrokerUri source = shovel.source().uris().get(0);
    assertThat(source.vhost()).isEqualTo("v");
    assertThat(source.mechanisms()).containsExactly("ANONYMOUS");
    assertThat(shovel.source().queue()).isEqualTo("a b");
    assertThat(shovel.source().prefetch()).isEqualTo(9);
    assertThat(shovel.destination().uris().get(0).address()).isEqualTo("/exchanges/x/k");
    assertThat(shovel.destination().sections())
        .isEqualTo(new Amqp10Sections(Map.of("subject", "s"), Map.of("n", 1L), Map.of()));
  }

  @Test
  void bothSyntaxesAndDefaultsMeanTheSame() throws IOException {
    Map<String, ShovelSpec> current =
        terms(
            section(
                """
                {s, [{source, [{protocol, amqp091}, {uris, ["amqp://"]}, {queue, <<"q">>}, {prefetch_count, 9},
                       {declarations, [{'queue.declare', [{queue, <<"q">>}, durable,
                                        {arguments, [{<<"x-max-length">>, long, 5}]}]}]}]},
                     {destination, [{uris, ["amqp://b"]}, {publish_properties, [{delivery_mode, 2}]},
                                    {publish_fields, [{exchange, <<"x">>}]}]},
                     {ack_mode, on_publish}, {reconnect_delay, 2.5}]}
                """));
    assertThat(
            terms(
                """
                [{rabbitmq_shovel, [{defaults, [{prefetch_count, 9}, {ack_mode, no_ack}]}, {shovels, [
                  {s, [{sources, [{broker, "amqp://"},
                         {declarations, [{'queue.declare', [{queue, <<"q">>}, {durable, true},
                                          {arguments, [{<<"x-max-length">>, long, 5}]}]}]}]},
                       {destinations, [{brokers, ["amqp://b"]}]}, {queue, <<"q">>},
                       {publish_properties, [{delivery_mode, 2}]}, {publish_fields, [{exchange, <<"x">>}]},
                       {ack_mode, on_publish}, {reconnect_delay, 2.5}]}]}]}].
                """))
        .isEqualTo(current);
    ShovelSpec shovel = current.get("s");
    FieldTable arguments = FieldTable.builder().put("x-max-length", 5L).build();
    assertThat(shovel.source().declarations())
        .containsExactly(new QueueMethod.Declare("q", false, true, false, false, false, arguments));
    assertThat(shovel.source().prefetch()).isEqualTo(9);
    assertThat(shovel.destination().exchange()).isEqualTo("x");
    assertThat(shovel.destination().exchangeKey()).isNull();
    assertThat(shovel.destination().properties().deliveryMode()).isEqualTo(2);
    assertThat(shovel.ackMode()).isEqualTo(AckMode.ON_PUBLISH);
    assertThat(shovel.reconnectDelayMs()).isEqualTo(2500);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          s  | {uris, ["amqp://"]}                             | 3:1: the source of shovel s lacks a queue
          s  | {uris, ["u:hush@b"]}, {queue, q}                | 3:10: a URI must look like
          s  | {uris, ["amqp://"]}, {queue, q}, {prefech, 1}   | 3:45: prefech is not a key of the source
          s  | {protocol, stomp}                               | 3:13: protocol must be amqp091
          s  | {declarations, [{'queue.declare', [durabel]}]}  | 3:37: queue.declare has no field durabel
          hr | {uris, ["amqp://"]}, {queue, q}                 | 2:6: another file has a shovel called hr
          """)
  void aWrongTermIsPointedAt(String name, String source, String message) throws IOException {
    write(
        "advanced.config",
        section(
            "{%s, [{destination, [{uris, [\"amqp://b\"]}]}, {source,\n[%s]}]}"
                .formatted(name, source)));
    assertThat(error(LINES)).startsWith("advanced.config:" + message).doesNotContain("hush");
  }
}
