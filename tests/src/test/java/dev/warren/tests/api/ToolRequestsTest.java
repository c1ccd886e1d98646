package dev.warren.tests.api;

import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/**
 * The requests of tools that cannot be run here, and the fields that they decode, as their source
 * has them.
 */
class ToolRequestsTest extends ApiTest {
  private static final Map<String, Predicate<JsonNode>> TYPES =
      Map.of(
          "text", JsonNode::isTextual,
          "count", value -> value.isIntegralNumber() && value.asLong() >= 0,
          "number", JsonNode::isNumber,
          "flag", JsonNode::isBoolean,
          "object", JsonNode::isObject,
          "list", JsonNode::isArray);

  /**
   * Checks an object, or each of a list that is not empty.
   *
   * @param shape such as {@code text: name queue/name; count: memory?}, where a field with a
   *     question mark may be absent or null
   */
  private static void assertShape(JsonNode json, String shape) {
    assertThat(json).isNotEmpty();
    List<String> wrong = new ArrayList<>();
    for (JsonNode row : json.isArray() ? json : List.of(json)) {
      for (String group : shape.split(";", -1)) {
        String[] words = group.strip().split(":?\\s+", -1);
        for (String field : List.of(words).subList(1, words.length)) {
          JsonNode value = row.at("/" + field.replace("?", ""));
          boolean leftOut = field.endsWith("?") && (value.isMissingNode() || value.isNull());
          if (!leftOut && !TYPES.getOrDefault(words[0], unknown -> false).test(value)) {
            wrong.add(field + " is no " + words[0] + ": " + value);
          }
        }
      }
    }
    assertThat(wrong).isEmpty();
  }

  /** Reads a route until the test's own rows have a shape, since statistics may lag. */
  private void awaitShape(String route, String shape) {
    eventually(() -> assertShape(ownRows(api.read("/api/" + route)), shape));
  }

  private JsonNode ownRows(JsonNode answer) {
    return answer.isArray()
        ? new ObjectMapper()
            .createArrayNode()
            .addAll(
                answer
                    .valueStream()
                    .filter(row -> row.path("vhost").asText(vhost).equals(vhost))
                    .toList())
        : answer;
  }

  private void put(String route, String body) {
    Api.Reply reply = api.put("/api/" + route, body.replace('\'', '"'));
    assertThat(reply.status()).as(reply.text()).isIn(201, 204);
  }

  /** Returns a connection whose consumer holds a message of queue {@code q}. */
  private Connection busyClient() throws Exception {
    Connection connection = connect(api);
    Channel channel = connection.createChannel();
    channel.queueDeclare("q", true, false, false, null);
    Messages.send(channel, "q", "held");
    Inbox.manualAck(channel, "q").next();
    return connection;
  }

  @Test
  void nServiceBusVerifiesTheBrokerAndLiftsTheDeliveryLimit() {
    JsonNode overview = api.read("/api/overview");
    assertShape(overview, "flag: disable_stats");
    assertThat(overview.path("rabbitmq_version").asText()).matches("4\\.\\d+\\.\\d+(-.*)?");
    assertThat(api.read("/api/feature-flags"))
        .filteredOn(flag -> flag.path("name").asText().equals("stream_queue"))
        .map(flag -> flag.path("state").asText())
        .containsExactly("enabled");
    String queue = "queues/" + v + "/Sales.Orders";
    put(
        queue,
        "{'durable':true,'arguments':{'x-queue-type':'quorum','x-dead-letter-exchange':'error'}}");
    awaitShape(
        queue,
        "text: name type; object: arguments effective_policy_definition; count: messages delivery_limit");
    assertThat(api.read("/api/" + queue).path("effective_policy_definition")).isEmpty();

    put(
        "policies/" + v + "/nsb.Sales.Orders.delivery-limit",
        "{'pattern':'^Sales\\\\.Orders$','apply-to':'quorum_queues','definition':{'delivery-limit':100000},'priority':0}");

    eventually(
        () -> {
          JsonNode page = api.read("/api/queues/" + v + "/?page=1&page_size=500");
          assertShape(
              page, "count: page page_count; text: items/0/name; object: items/0/arguments");
          JsonNode lifted = api.read("/api/" + queue);
          assertThat(lifted.path("delivery_limit").asInt()).isEqualTo(100_000);
          assertThat(lifted.path("policy").asText()).isEqualTo("nsb.Sales.Orders.delivery-limit");
        });
    api.post("/api/bindings/" + v + "/e/amq.topic/e/amq.fanout", "{}").expect(201);
    String binding = "text: source destination destination_type routing_key properties_key";
    awaitShape("exchanges/" + v + "/amq.fanout/bindings/destination", binding);
    awaitShape(queue + "/bindings", binding);
  }

  /** Go reads an absent field as zero, but refuses the whole answer for one of another type. */
  @Test
  void telegrafGathersItsMeasurements() throws Exception {
    Connection client = busyClient();
    awaitShape(
        "overview",
        """
        count: message_stats/publish message_stats/deliver message_stats/deliver_get message_stats/ack
          message_stats/return_unroutable object_totals/channels object_totals/connections
          object_totals/consumers object_totals/exchanges object_totals/queues queue_totals/messages
          queue_totals/messages_ready queue_totals/messages_unacknowledged;
        number: message_stats/return_unroutable_details/rate; text: listeners/0/protocol""");
    awaitShape(
        "nodes",
        """
        count: disk_free disk_free_limit fd_total fd_used mem_limit mem_used proc_total proc_used
          run_queue sockets_total sockets_used uptime gc_num? gc_bytes_reclaimed? io_read_bytes?
          io_write_bytes? mnesia_disk_tx_count? mnesia_ram_tx_count?;
        number: io_read_avg_time? io_write_avg_time?; flag: disk_free_alarm mem_alarm running""");
    awaitShape(
        "nodes/" + api.read("/api/nodes").at("/0/name").asText() + "/memory",
        """
        count: memory/connection_readers memory/connection_writers memory/connection_channels
          memory/connection_other memory/queue_procs memory/plugins memory/other_proc memory/metrics
          memory/mgmt_db memory/mnesia memory/other_ets memory/binary memory/msg_index memory/code
          memory/atom memory/other_system memory/allocated_unused memory/reserved_unallocated
          memory/total/rss""");
    awaitShape(
        "queues",
        """
        count: messages messages_ready messages_unacknowledged message_bytes message_bytes_ready
          message_bytes_unacknowledged message_bytes_ram? message_bytes_persistent? memory consumers
          head_message_timestamp? message_stats/publish message_stats/deliver
          message_stats/deliver_get message_stats/ack message_stats/redeliver;
        number: consumer_utilisation message_stats/publish_details/rate
          message_stats/deliver_details/rate message_stats/deliver_get_details/rate
          message_stats/ack_details/rate message_stats/redeliver_details/rate;
        text: name node vhost type idle_since?; flag: durable auto_delete; list: slave_nodes?""");
    awaitShape("exchanges", "text: name type vhost; flag: internal durable auto_delete");
    eventually(
        () ->
            assertShape(
                ownRows(api.read("/api/exchanges")).path(0),
                """
                count: message_stats/publish_in message_stats/publish_out;
                number: message_stats/publish_in_details/rate message_stats/publish_out_details/rate"""));
    assertThat(api.read("/api/federation-links").isArray()).isTrue();
    client.close();
  }

  /** Rust refuses an answer that lacks any of these. */
  @Test
  void rabbitmqadminFindsWhatItsListsRequire() throws Exception {
    Connection client = busyClient();
    put("policies/" + v + "/p", "{'pattern':'q','definition':{'max-length':9}}");
    put("vhost-limits/" + v + "/max-queues", "{'value':9}");
    String queue = "text: name vhost type; flag: durable auto_delete exclusive; object: arguments";
    Map.ofEntries(
            Map.entry(
                "overview",
                """
                text: cluster_name node erlang_full_version erlang_version rabbitmq_version
                  product_name product_version listeners/0/node listeners/0/ip_address;
                count: statistics_db_event_queue listeners/0/port churn_rates/connection_created
                  churn_rates/connection_closed churn_rates/queue_declared churn_rates/queue_created
                  churn_rates/queue_deleted churn_rates/channel_created churn_rates/channel_closed;
                number: queue_totals/messages_details/rate; object: message_stats"""),
            Map.entry(
                "nodes",
                """
                text: name os_pid rates_mode; list: enabled_plugins;
                count: uptime run_queue processors fd_total proc_total mem_limit disk_free_limit;
                flag: mem_alarm disk_free_alarm being_drained"""),
            Map.entry(
                "connections",
                "text: name node protocol user; count: connected_at; object: client_properties"),
            Map.entry("connections/username/guest", "text: name node user vhost"),
            Map.entry(
                "channels",
                """
                text: name vhost state connection_details/name connection_details/peer_host;
                count: number consumer_count prefetch_count messages_unacknowledged
                  messages_unconfirmed connection_details/peer_port; flag: confirm"""),
            Map.entry(
                "consumers/" + v,
                """
                text: consumer_tag queue/name queue/vhost channel_details/name channel_details/user
                  channel_details/connection_name channel_details/node channel_details/peer_host;
                count: prefetch_count consumer_timeout channel_details/number channel_details/peer_port;
                flag: active ack_required exclusive; object: arguments"""),
            Map.entry("queues", queue),
            Map.entry("queues/detailed", queue),
            Map.entry(
                "exchanges", "text: name vhost type; flag: durable auto_delete; object: arguments"),
            Map.entry(
                "bindings",
                "text: vhost source destination destination_type routing_key; object: arguments"),
            Map.entry(
                "policies",
                "text: name vhost pattern apply-to; count: priority; object: definition"),
            Map.entry("permissions", "text: user vhost configure read write"),
            Map.entry("users", "text: name password_hash; list: tags"),
            Map.entry("whoami", "text: name; list: tags"),
            Map.entry("vhost-limits", "text: vhost; object: value"),
            Map.entry("feature-flags", "text: name state desc doc_url stability provided_by"),
            Map.entry(
                "definitions",
                "list: users vhosts permissions parameters policies queues exchanges bindings"),
            Map.entry("definitions/" + v, "list: parameters policies queues exchanges bindings"))
        .forEach(this::awaitShape);
    client.close();
  }

  /** Writes a resource, and reads it back. Any difference would be a change in the next plan. */
  private void apply(String route, String body, String fields) throws IOException {
    put(route, body);
    JsonNode written = new ObjectMapper().readTree(body.replace('\'', '"'));
    JsonNode answer = api.read("/api/" + route);
    JsonNode read = answer.isArray() ? answer.path(0) : answer;
    for (String field : fields.split(" ", -1)) {
      assertThat(read.path(field)).as(route + " " + field).isEqualTo(written.required(field));
    }
  }

  @Test
  void terraformReadsBackEachResourceAsItWroteIt() throws Exception {
    String user = userName();
    String policy =
        "{'vhost':'','pattern':'^q','apply-to':'queues','name':'','priority':1,'definition':{'max-length':5}}";
    apply("vhosts/" + v, "{'description':'shop','tags':'','tracing':false}", "description tracing");
    put("vhost-limits/" + v + "/max-queues", "{'value':9}");
    assertThat(api.read("/api/vhost-limits/" + v).at("/0/value/max-queues").asInt()).isEqualTo(9);
    put("users/" + user, "{'name':'','tags':'management,monitoring','password':'secret'}");
    assertThat(api.read("/api/users/" + user).path("tags"))
        .map(JsonNode::asText)
        .containsExactly("management", "monitoring");
    apply(
        "permissions/" + v + "/" + user,
        "{'configure':'','write':'a','read':'.*'}",
        "configure write read");
    apply(
        "topic-permissions/" + v + "/" + user,
        "{'exchange':'amq.topic','write':'a','read':'b'}",
        "exchange write read");
    apply(
        "exchanges/" + v + "/x",
        "{'type':'topic','durable':true,'arguments':{'alternate-exchange':'y'}}",
        "type durable arguments");
    apply(
        "queues/" + v + "/q",
        "{'type':'','durable':true,'arguments':{'x-queue-type':'quorum','x-message-ttl':5000}}",
        "durable arguments");
    apply("policies/" + v + "/p", policy, "pattern apply-to priority definition");
    apply("operator-policies/" + v + "/p", policy, "pattern apply-to priority definition");
    apply(
        "parameters/federation-upstream/" + v + "/up",
        """
        {'value':{'uri':['amqp://guest:guest@'],'max-hops':1,'prefetch-count':1000,'reconnect-delay':5,
          'ack-mode':'on-confirm','trust-user-id':false}}""",
        "value");
    apply(
        "parameters/shovel/" + v + "/s",
        """
        {'value':{'dest-uri':['amqp:///%s'],'src-uri':['amqp:///%1$s'],'ack-mode':'on-confirm',
          'dest-protocol':'amqp091','dest-queue':'to','reconnect-delay':1,'src-protocol':'amqp091',
          'src-queue':'from'}}"""
            .formatted(v),
        "value");
    awaitShape("shovels/" + v, "text: node name type state");
    String bindings = "/api/bindings/" + v + "/e/x/q/q";
    String location =
        api.post(
                bindings,
                json(
                    "{'source':'x','destination':'q','destination_type':'queue','routing_key':'a.#','arguments':{'k':'v'}}"))
            .expect(201)
            .header("location");
    // The provider takes the binding's id from there, and then looks for it in the list.
    String key = location.substring(location.lastIndexOf('/') + 1);
    assertThat(column(api.read(bindings), "properties_key"))
        .containsExactly(URLDecoder.decode(key, UTF_8));

    api.delete(bindings + "/" + key).expect(204);
    for (String route :
        List.of(
            "parameters/shovel/%s/s",
            "parameters/federation-upstream/%s/up",
            "operator-policies/%s/p",
            "policies/%s/p",
            "queues/%s/q",
            "exchanges/%s/x",
            "topic-permissions/%s/" + user,
            "permissions/%s/" + user)) {
      api.delete("/api/" + route.replace("%s", v)).expect(204);
      api.get("/api/" + route.replace("%s", v)).expect(404);
    }
    api.delete("/api/vhost-limits/" + v + "/max-connections").expect(204);
    api.delete("/api/vhost-limits/" + v + "/max-queues").expect(204);
  }
}
