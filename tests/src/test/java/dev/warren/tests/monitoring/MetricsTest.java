package dev.warren.tests.monitoring;

import static dev.warren.tests.harness.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.streams.Streams;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WarrenOnly
class MetricsTest extends BrokerTest {
  private JsonNode listener;
  private Api metrics;

  @BeforeEach
  void findThePort(Api api) {
    listener =
        api.read("/api/overview")
            .path("listeners")
            .valueStream()
            .filter(each -> each.path("protocol").asText().equals("http/prometheus"))
            .findAny()
            .orElseThrow();
    metrics = new Api(URI.create("http://127.0.0.1:" + listener.path("port").asInt())).anonymous();
  }

  /** By name and labels. */
  private Map<String, Double> scrape(String path) {
    return metrics
        .get(path)
        .expect(200)
        .text()
        .lines()
        .filter(line -> !line.startsWith("#"))
        .collect(
            Collectors.toMap(
                line -> line.substring(0, line.lastIndexOf(' ')),
                line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1))));
  }

  @Test
  void countersRiseByWhatHappened() throws Exception {
    Map<String, Double> before = scrape("/metrics");
    String queue = queue(Map.of("x-max-length", 2));
    send(channel, queue, "a", "b", "c");
    Messages.publish(channel, "", uniqueName(), Messages.PERSISTENT, "lost");
    channel.basicGet(queue, true);

    Map<String, Double> after = scrape("/metrics");
    Map.of(
            "rabbitmq_global_messages_received_total{protocol=\"amqp091\"}",
            4,
            "rabbitmq_global_messages_confirmed_total{protocol=\"amqp091\"}",
            4,
            "rabbitmq_channel_get_total",
            1,
            "rabbitmq_queues_created_total",
            1,
            "rabbitmq_message_size_bytes_bucket{protocol=\"amqp091\",le=\"100.0\"}",
            4,
            "rabbitmq_message_size_bytes_sum{protocol=\"amqp091\"}",
            7,
            "rabbitmq_global_publishers{protocol=\"amqp091\"}",
            1,
            "warren_messages_dropped_total{reason=\"maxlen\"}",
            1,
            "warren_messages_dropped_total{reason=\"unroutable\"}",
            1)
        .forEach(
            (name, rise) ->
                assertThat(after.get(name) - before.get(name)).as(name).isEqualTo((double) rise));
    assertThat(after.get("warren_sync_duration_seconds_count"))
        .isGreaterThan(before.get("warren_sync_duration_seconds_count"));
  }

  @Test
  void aQueuesNameStaysText() throws Exception {
    String queue = channel.queueDeclare("m\"} 9 \\ é", false, true, false, null).getQueue();
    send(channel, queue, "a", "bc");

    String labels = "{queue=\"m\\\"} 9 \\\\ é\",vhost=\"/\"}";
    assertThat(scrape("/metrics/per-object"))
        .containsEntry("rabbitmq_queue_messages_ready" + labels, 2.0)
        .containsEntry("rabbitmq_queue_messages_bytes" + labels, 3.0)
        .containsKey("warren_queue_head_message_age_seconds" + labels);
    assertThat(scrape("/metrics").keySet()).noneMatch(series -> series.contains("queue=\""));
  }

  @Test
  void thePortIsOnLoopbackAndServesNothingElse() {
    assertThat(listener.path("ip_address").asText()).isIn("localhost", "127.0.0.1");
    metrics.get("/api/overview").expect(404);
    metrics.post("/metrics", "").expect(405);
  }

  @Test
  void theAlertRulesNameOnlyMetricsThatExist(Api api) throws IOException {
    api.put("/api/queues/%2F/" + queue(Streams.KEYED) + "/consumers/crm", "{\"offset\":0}")
        .expect(201);
    Set<String> served =
        scrape("/metrics/per-object").keySet().stream()
            .map(series -> series.replaceFirst("\\{.*", ""))
            .collect(Collectors.toSet());
    List<String> named =
        Pattern.compile("(?:rabbitmq|warren)_\\w+")
            .matcher(Files.readString(Path.of("../docs/alerts.yml")))
            .results()
            .map(MatchResult::group)
            .toList();

    // These have series only in a cluster, with TLS, with links or with a standby.
    assertThat(named)
        .filteredOn(name -> !served.contains(name) && !name.startsWith("warren_link_"))
        .containsOnly(
            "warren_replica_lag_entries",
            "warren_replica_online",
            "warren_mesh_parked_events",
            "warren_standby_lag_seconds",
            "warren_site_kept_queues",
            "warren_site_kept_definitions",
            "warren_certificate_expiry_timestamp_seconds");
  }

  @Test
  void aStreamHasItsConsumersLagButNoAgeAndIsInNoTotal(Api api) throws Exception {
    double before = scrape("/metrics").get("rabbitmq_queue_messages_ready");
    String stream = queue(Streams.KEYED);
    Streams.put(channel, stream, "1=a", "2=a", "3=a");
    api.put("/api/queues/%2F/" + stream + "/consumers/crm", "{\"offset\":1}").expect(201);

    String labels = "queue=\"" + stream + "\",vhost=\"/\"}";
    assertThat(scrape("/metrics/per-object"))
        .containsEntry("warren_stream_consumer_lag{consumer=\"crm\"," + labels, 2.0)
        .containsEntry("rabbitmq_queue_messages_ready{" + labels, 3.0)
        .containsEntry("warren_queue_head_message_age_seconds{" + labels, 0.0)
        .containsKey(
            "rabbitmq_queue_info{membership=\"leader\",queue=\""
                + stream
                + "\",queue_type=\"rabbit_stream_queue\",vhost=\"/\"}");
    assertThat(scrape("/metrics").get("rabbitmq_queue_messages_ready")).isLessThanOrEqualTo(before);
  }

  @Test
  void aDetailedScrapeHasOnlyTheFamiliesAndVhostsThatItNames() throws Exception {
    String queue = queue();
    send(channel, queue, "a", "b", "c");
    String path =
        "/metrics/detailed?family=queue_coarse_metrics&family=connection_churn_metrics&family=vhost_status&family=none";
    Map<String, Double> here = scrape(path + "&vhost=%2F");
    assertThat(here)
        .containsEntry(
            "rabbitmq_detailed_queue_messages_ready{queue=\"" + queue + "\",vhost=\"/\"}", 3.0)
        .containsEntry("rabbitmq_cluster_vhost_status{vhost=\"/\"}", 1.0);
    assertThat(here.keySet())
        .allMatch(series -> series.matches("rabbitmq_(detailed_|cluster_|identity|build).*"))
        .noneMatch(series -> series.contains("queue_consumers"));
    Map<String, Double> elsewhere = scrape(path + "&vhost=none");
    assertThat(elsewhere.keySet()).noneMatch(series -> series.contains("vhost="));
    assertThat(elsewhere.get("rabbitmq_detailed_connections_opened_total")).isPositive();
    assertThat(scrape("/metrics/detailed")).hasSize(2);
    assertThat(scrape("/metrics/memory-breakdown").get("rabbitmq_memory_code_module_bytes"))
        .isPositive();
  }
}
