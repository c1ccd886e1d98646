package dev.warren.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.http.client.domain.QueueInfo;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import org.junit.jupiter.api.Test;

class DefinitionsApiTest extends ApiTest {
  private static final String ROUTES =
      json(
          """
      {'exchanges': [{'name':'x','type':'topic','durable':true,'auto_delete':false,'arguments':{}}],
       'queues': [{'name':'q','durable':true,'auto_delete':false,'arguments':{}}],
       'policies': [{'name':'p','pattern':'q','definition':{'max-length':1}}],
       'bindings': [{'source':'x','destination':'q','destination_type':'queue','routing_key':'#','arguments':{}}]}
      """);

  @Test
  void anUploadedFileComesBackInTheExport() {
    String form =
        "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"d.json\"\r\n\r\n"
            + " ".repeat(100_000)
            + ROUTES
            + "\r\n--cut--\r\n";
    api.send(
            "POST",
            "/api/definitions/" + v,
            form,
            "Content-Type",
            "multipart/form-data; boundary=cut")
        .expect(204);

    assertThat(client.getDefinitions(vhost).getQueues())
        .extracting(QueueInfo::getName)
        .containsExactly("q");
    assertThat(client.getDefinitions().getBindings())
        .anyMatch(binding -> binding.getVhost().equals(vhost));
    assertThat(api.get("/api/definitions/" + v + "?download=d.json").header("content-disposition"))
        .isEqualTo("attachment; filename=d.json");
    api.post("/api/definitions/" + unique(), ROUTES).expect(404);
  }

  @Test
  @WarrenOnly
  void aDryRunListsOnlyWhatWouldChangeAndChangesNothing() {
    String path = "/api/definitions/" + v;
    JsonNode changes = api.post(path + "?dry_run=true", ROUTES).expect(200).json().path("changes");
    assertThat(column(changes, "kind")).containsExactly("policy", "exchange", "queue", "binding");
    assertThat(column(changes, "action")).containsOnly("create");
    assertThat(api.read(path).path("queues")).isEmpty();

    api.post(path, ROUTES).expect(204);
    assertThat(
            api.post(path + "?dry_run=true", ROUTES.replace(":1}", ":2}")).json().path("changes"))
        .hasToString(json("[{'action':'update','kind':'policy','vhost':'%s','name':'p'}]", vhost));
    assertThat(
            api.post("/api/definitions?dry_run=true", api.get("/api/definitions").text())
                .expect(200)
                .json()
                .path("changes"))
        .isEmpty();
  }

  @Test
  @WarrenOnly
  void aFaultIsNamedAndNothingIsApplied() {
    String path = "/api/definitions/" + v;
    assertThat(
            api.post(path, ROUTES.replace(json("'source':'x'"), json("'source':'y'")))
                .expect(400)
                .reason())
        .contains("bindings[0]", "no exchange 'y'");
    api.post(path + "?dry_run=yes", ROUTES).expect(400);
    for (String type : List.of("multipart/form-data", "multipart/form-data; boundary=cut")) {
      api.send("POST", path, ROUTES, "Content-Type", type).expect(400);
    }
    assertThat(api.read(path).path("exchanges")).isEmpty();
  }
}
