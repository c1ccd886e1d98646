package dev.warren.tests.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import org.junit.jupiter.api.Test;

@WarrenOnly
class ProtectedVhostTest {
  private static final String LIVE = "/api/vhosts/live";

  @Test
  void anImportedProtectionHoldsUntilItIsLifted(WarrenProcess warren) throws Exception {
    Api api = warren.start().api();
    api.post(
            "/api/definitions",
            """
            {"vhosts": [{"name": "live", "metadata": {"protected_from_deletion": true}}]}
            """)
        .expect(204);
    api.put(LIVE, "{\"description\": \"new\", \"protected_from_deletion\": false}").expect(204);
    api.put("/api/vhost-limits/live/max-queues", "{\"value\": 5}").expect(204);
    api.post("/api/definitions", "{\"vhosts\": [{\"name\": \"live\"}]}").expect(204);
    warren.kill();
    warren.start();

    assertThat(api.delete(LIVE).expect(412).reason())
        .isEqualTo("Refusing to delete virtual host 'live' because it is protected from deletion");
    assertThat(api.read(LIVE).get("protected_from_deletion").asBoolean()).isTrue();
    String export = api.get("/api/definitions").text();

    Cli.of(api).ok("ctl", "disable_vhost_deletion_protection", "live");
    api.delete(LIVE).expect(204);
    api.post("/api/definitions", export).expect(204);
    api.delete(LIVE).expect(412);
    Cli.of(api).ok("vhosts", "protect", "/");
    api.delete("/api/vhosts/%2F").expect(412);
  }
}
