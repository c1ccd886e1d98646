package dev.warren.tests.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.SharedBroker;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@WarrenOnly
@ExtendWith(SharedBroker.class)
class ContractVersionsTest {
  private static final String STRICT = "{'exchange':'hr','schema':{'required':['id','name']}}";
  private static final String LAX = "{'exchange':'hr','schema':{'required':['id']}}";

  private final String vhost = "versions-" + UUID.randomUUID();
  private final String contract = "/api/contracts/" + vhost + "/employee";
  private Api api;

  @BeforeEach
  void declare(Api shared) {
    api = shared;
    api.put("/api/vhosts/" + vhost, "").expect(201);
    set(STRICT).expect(201);
    set(LAX).expect(204);
  }

  @AfterEach
  void remove() {
    api.delete("/api/vhosts/" + vhost).expect(204);
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }

  private Api.Reply set(String value) {
    return api.put(
        "/api/parameters/contract/" + vhost + "/employee", json("{'value':" + value + "}"));
  }

  @Test
  void everyWayToTightenItNeedsForce() throws Exception {
    String definitions =
        json("{'parameters':[{'component':'contract','name':'employee','value':" + STRICT + "}]}");
    assertThat(set(STRICT).expect(409).reason()).contains("$.name is now required");
    assertThat(api.post(contract + "/rollback", "{}").expect(409).reason())
        .contains("$.name is now required");
    assertThat(api.post("/api/definitions/" + vhost, definitions).expect(400).reason())
        .contains("$.name is now required");
    set(LAX).expect(204);
    assertThat(api.read(contract).path("version").asInt()).isEqualTo(2);

    api.post("/api/definitions/" + vhost + "?force=true", definitions).expect(204);
    assertThat(Cli.of(api).ok("contracts", "rollback", "-p", vhost, "employee"))
        .contains("Version 2 of", "as version 4");
    JsonNode versions = api.read(contract + "/versions");
    assertThat(versions.findValuesAsText("version")).containsExactly("4", "3", "2", "1");
    assertThat(versions.at("/0/user").asText()).isEqualTo("guest");
    assertThat(versions.at("/0/schema/required")).hasSize(1);
    assertThat(versions.at("/1/breaking/0").asText()).isEqualTo("$.name is now required");
  }

  @Test
  void aNewSchemaIsTriedOnAStream(Broker broker) throws Exception {
    ConnectionFactory factory = broker.factory();
    factory.setVirtualHost(vhost);
    try (Connection connection = factory.newConnection()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("log", true, false, false, Map.of("x-queue-type", "stream"));
      channel.confirmSelect();
      for (int i = 0; i < 2_500; i++) {
        channel.basicPublish(
            "", "log", null, Messages.bytes(json(i == 2_100 ? "{'id':1}" : "{'id':1,'name':'a'}")));
      }
      channel.waitForConfirmsOrDie();
    }
    JsonNode range =
        api.post(contract + "/trial", json("{'stream':'log','from':10,'until':20}"))
            .expect(200)
            .json();
    assertThat(range.path("checked").asInt()).isEqualTo(10);
    assertThat(
            Cli.of(api)
                .piping(json("{'required':['id','name']}"))
                .run("contracts", "try", "-p", vhost, "employee", "log", "-")
                .expect(1)
                .out())
        .contains(
            "Breaking change: $.name is now required",
            "2100  $.name",
            "Checked 2500 of 2500 records. Violations: 1");
    assertThat(api.read(contract).path("checked").asInt()).isZero();
  }
}
