package dev.warren.tests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.http.client.domain.BindingInfo;
import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.QueueInfo;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TopologyApiTest extends ApiTest {
  private static final QueueInfo DURABLE = new QueueInfo(true, false, false);

  @Test
  void whatIsDeclaredAndBoundCarriesMessagesUntilItIsUnbound() throws Exception {
    client.declareExchange(vhost, "hr/in", new ExchangeInfo("topic", true, false));
    client.declareExchange(vhost, "all", new ExchangeInfo("fanout", true, false));
    client.declareQueue(vhost, "a b", DURABLE);
    client.bindExchange(vhost, "all", "hr/in", "hr.#");
    client.bindQueue(vhost, "a b", "all", "k");
    assertThat(client.getBindings(vhost))
        .extracting(BindingInfo::getSource, BindingInfo::getDestination, BindingInfo::getRoutingKey)
        .containsExactlyInAnyOrder(
            tuple("", "a b", "a b"), tuple("all", "a b", "k"), tuple("hr/in", "all", "hr.#"));
    assertThat(client.getQueueBindings(vhost, "a b")).hasSize(2);
    assertThat(client.getExchangeBindingsByDestination(vhost, "all")).hasSize(1);

    try (Connection connection = connect(api)) {
      Channel channel = connection.createChannel();
      channel.confirmSelect();
      channel.basicPublish("hr/in", "hr.new", null, new byte[1]);
      channel.waitForConfirmsOrDie();
      client.unbindExchange(vhost, "all", "hr/in", "hr.#");
      channel.basicPublish("hr/in", "hr.new", null, new byte[1]);
      channel.waitForConfirmsOrDie();
      assertThat(channel.messageCount("a b")).isOne();
    }
    api.delete("/api/queues/" + v + "/a%20b?if-empty=true").expect(400);
    api.delete("/api/exchanges/" + v + "/all?if-unused=true").expect(400);
    api.delete("/api/queues/" + v + "/a%20b").expect(204);
    api.delete("/api/queues/" + v + "/a%20b").expect(404);
    api.delete("/api/exchanges/" + v + "/all").expect(204);
    assertThat(client.getBindings(vhost)).isEmpty();
  }

  @Test
  void aSecondPutMustAgreeWithTheFirst() {
    String queue = "/api/queues/" + v + "/q";
    api.put(queue, json("{'durable':true}")).expect(201);
    api.put(queue, json("{'durable':true}")).expect(204);
    assertThat(
            api.put(queue, json("{'durable':true,'arguments':{'x-message-ttl':5}}"))
                .expect(400)
                .reason())
        .startsWith("inequivalent arg 'x-message-ttl'");
    api.put(queue, "{oops").expect(400);
    api.put("/api/exchanges/" + v + "/x", json("{'type':'odd'}")).expect(400);
    api.put("/api/queues/" + v + "/amq.mine", "{}").expect(401);
    api.delete("/api/exchanges/" + v + "/amq.direct").expect(401);
    assertThat(api.put("/api/queues/" + unique() + "/q", "{}").expect(404).reason())
        .isEqualTo("vhost_not_found");
  }

  @Test
  void bindingsThatDifferOnlyInArgumentsAreDeletedOneByOne() {
    client.declareQueue(vhost, "q", DURABLE);
    String pair = "/api/bindings/" + v + "/e/amq.headers/q/";
    String first =
        api.post(pair + "q", json("{'routing_key':'a b/~','arguments':{'n':1}}"))
            .expect(201)
            .header("location");
    api.post(pair + "q", json("{'routing_key':'a b/~','arguments':{'n':2}}")).expect(201);
    assertThat(api.post(pair + "q", "{}").header("location")).isEqualTo("q/~");

    assertThat(api.read(pair + first).path("properties_key").asText()).startsWith("a+b%2F%7E~");
    api.delete(pair + first).expect(204);
    api.delete(pair + first).expect(404);
    api.delete(pair + "q/~").expect(204);
    assertThat(client.getQueueBindingsBetween(vhost, "amq.headers", "q"))
        .extracting(BindingInfo::getArguments)
        .containsExactly(Map.of("n", 2));
    api.post(pair + "missing", "{}").expect(404);
  }

  @Test
  void aConnectionLimitDoesNotKeepOperatorsOut() {
    client.limitMaxNumberOfConnections(vhost, 0);
    assertThatThrownBy(() -> connect(api)).hasStackTraceContaining("connection limit (0)");
    api.put("/api/queues/" + v + "/q", json("{'durable':true}")).expect(201);
  }

  @Test
  void listsArePagedFilteredSortedAndCut() {
    String list = "/api/exchanges/" + v;
    JsonNode page =
        api.read(
            list
                + "?page=2&page_size=2&name=%5EAMQ.%5Bd-m%5D&use_regex=true&sort=name&sort_reverse=true&columns=name");
    assertThat(page.path("items"))
        .hasToString(json("[{'name':'amq.fanout'},{'name':'amq.direct'}]"));
    assertThat(List.of("filtered_count", "item_count", "page_count", "total_count"))
        .map(key -> page.path(key).asInt())
        .containsExactly(4, 2, 2, 7);
    assertThat(api.read(list + "?page=1&name=none").path("items")).isEmpty();
    for (String bad :
        List.of(
            "page=0",
            "page=x",
            "page=2",
            "page=2147483647&page_size=500",
            "page=1&page_size=501",
            "page=1&name=(&use_regex=true")) {
      api.get(list + "?" + bad).expect(400);
    }
  }

  @Test
  @WarrenOnly
  void namesThatNoClientCouldUseAreRefused() {
    for (String kind : List.of("queues/" + v, "exchanges/" + v)) {
      api.put("/api/" + kind + "/" + "n".repeat(256), "{}").expect(400);
      api.put("/api/" + kind + "/a%0Ab", "{}").expect(400);
    }
  }

  @Test
  @WarrenOnly
  void saysWhereAMessageWouldGoAndSendsNone() throws Exception {
    api.post(
            "/api/definitions/" + v,
            json(
                """
        {'exchanges': [{'name':'in','type':'topic','arguments':{'alternate-exchange':'amq.fanout'}}],
         'queues': [{'name':'eu'}, {'name':'copy'}, {'name':'rest'}],
         'bindings': [
          {'source':'in','destination':'amq.match','destination_type':'exchange','routing_key':'hr.*'},
          {'source':'in','destination':'copy','destination_type':'queue','routing_key':'cc'},
          {'source':'amq.match','destination':'eu','destination_type':'queue','arguments':{'site':'eu'}},
          {'source':'amq.fanout','destination':'rest','destination_type':'queue'}]}
        """))
        .expect(204);
    String route = "/api/exchanges/" + v + "/in/route";

    assertThat(
            api.post(route, json("{'routing_key':'hr.a','headers':{'site':'eu','CC':['cc']}}"))
                .text())
        .isEqualTo(
            json(
                "{'queues':['copy','eu'],'exchanges':['in','amq.match'],'bindings':[%s,%s,%s]}",
                binding("in", "amq.match", "exchange", "hr.*", "{}"),
                binding("in", "copy", "queue", "cc", "{}"),
                binding("amq.match", "eu", "queue", "", "{'site':'eu'}")));
    assertThat(api.post(route, json("{'routing_key':'other'}")).text())
        .isEqualTo(
            json(
                "{'queues':['rest'],'exchanges':['in','amq.fanout'],'bindings':[%s]}",
                binding("amq.fanout", "rest", "queue", "", "{}")));
    try (Connection connection = connect(api)) {
      assertThat(connection.createChannel().messageCount("rest")).isZero();
    }
  }

  private String binding(String source, String to, String type, String key, String arguments) {
    return json(
        "{'source':'%s','vhost':'%s','destination':'%s','destination_type':'%s','routing_key':'%s','arguments':%s}",
        source, vhost, to, type, key, json(arguments));
  }
}
