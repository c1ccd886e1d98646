package dev.warren.tests.stored;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import java.util.List;

/** Makes each kind of change to the topology in one virtual host, and checks what it left. */
record StoredDefinitions(Api api, String vhost) {
  /** The JSON is in single quotes. In it and in the path, {@code @} is the virtual host. */
  void put(String path, String json) {
    Api.Reply reply = api.put(fill("/api/" + path), fill(json));
    assertThat(reply.status()).as(reply.text()).isIn(200, 201, 204);
  }

  void delete(String path) {
    Api.Reply reply = api.delete(fill("/api/" + path));
    assertThat(reply.status()).as(reply.text()).isIn(200, 204);
  }

  JsonNode read(String path) {
    return api.read(fill("/api/" + path));
  }

  private String fill(String text) {
    return text.replace("@", vhost).replace('\'', '"');
  }

  void make() {
    put("vhosts/@", "{'description':'Grüße','tags':['kept']}");
    put("vhost-limits/@/max-queues", "{'value':999}");
    put("users/@-ann", "{'password':'ann','tags':'monitoring'}");
    put("user-limits/@-ann/max-channels", "{'value':7}");
    put("users/@-bob", "{'tags':''}");
    put("exchanges/@/md", "{'type':'topic','durable':true}");
    for (String name : List.of("ann", "bob")) {
      put("permissions/@/@-" + name, "{'configure':'^a','write':'^b','read':'^c'}");
      put("topic-permissions/@/@-" + name, "{'exchange':'md','write':'^d','read':'^e'}");
      put("policies/@/" + name, "{'pattern':'^idle$','definition':{'max-length':50}}");
      put("global-parameters/@-" + name, "{'value':{'a':[1,2]}}");
      put("exchanges/@/" + name, "{'type':'headers','durable':true,'internal':true}");
    }
    put("operator-policies/@/cap", "{'pattern':'^idle$','definition':{'max-length':40}}");
    put("queues/@/idle", "{'durable':true}");
    put("queues/@/idle/pause", "");
    put("queues/@/transient", "{'durable':false}");
    for (String key : List.of("kept", "gone")) {
      api.post(fill("/api/bindings/@/e/md/q/idle"), fill("{'routing_key':'" + key + "'}"))
          .expect(201);
    }
    put("vhosts/@-gone", "{}");
    removed().forEach(this::delete);
  }

  private static List<String> removed() {
    return List.of(
        "topic-permissions/@/@-bob/md",
        "permissions/@/@-bob",
        "users/@-bob",
        "policies/@/bob",
        "global-parameters/@-bob",
        "exchanges/@/bob",
        "bindings/@/e/md/q/idle/gone",
        "vhosts/@-gone");
  }

  void check() {
    assertThat(read("vhosts/@").toString()).contains("Grüße", "kept");
    assertThat(read("vhost-limits/@").findValue("max-queues").asInt()).isEqualTo(999);
    assertThat(api.as(vhost + "-ann", "ann").read("/api/whoami").toString()).contains("monitoring");
    assertThat(read("user-limits/@-ann").findValue("max-channels").asInt()).isEqualTo(7);
    assertThat(read("permissions/@/@-ann").toString()).contains("^a", "^b", "^c");
    assertThat(read("topic-permissions/@/@-ann").toString()).contains("^d", "^e");
    assertThat(read("queues/@/idle/policy").path("effective").path("max-length").asInt())
        .isEqualTo(40);
    assertThat(read("policies/@/ann").findValue("max-length").asInt()).isEqualTo(50);
    assertThat(read("global-parameters/@-ann").path("value")).hasToString("{\"a\":[1,2]}");
    assertThat(read("exchanges/@/ann").path("internal").asBoolean()).isTrue();
    assertThat(read("bindings/@/e/md/q/idle").findValuesAsText("routing_key"))
        .containsExactly("kept");
    eventually(() -> assertThat(read("queues/@/idle").path("state").asText()).isEqualTo("paused"));
    removed().forEach(path -> api.get(fill("/api/" + path)).expect(404));
    api.get(fill("/api/queues/@/transient")).expect(404);
  }
}
