package dev.warren.tests.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.List;
import org.junit.jupiter.api.Test;

@WarrenOnly
class FirstUserTest {
  private static Api.Reply whoamiThroughAProxy(Api user) {
    return user.send("GET", "/api/whoami", "", "X-Forwarded-For", "192.0.2.7");
  }

  @Test
  void rabbitMqsVariablesNameTheFirstUserAndVhost(WarrenProcess warren) throws Exception {
    warren
        .through(
            List.of(
                "env",
                "RABBITMQ_DEFAULT_USER=ann",
                "RABBITMQ_DEFAULT_PASS=ann-pw",
                "RABBITMQ_DEFAULT_VHOST=hr"))
        .start();

    warren.api().get("/api/whoami").expect(401);
    whoamiThroughAProxy(warren.api().as("ann", "ann-pw")).expect(200);
    assertThat(
            new Cli()
                .with("WARREN_URL", warren.api().base().toString())
                .with("RABBITMQ_DEFAULT_USER", "ann")
                .with("RABBITMQ_DEFAULT_PASS", "ann-pw")
                .ok("ctl", "-s", "list_vhosts"))
        .isEqualToIgnoringNewLines("hr");
  }

  @Test
  void theDefaultPasswordIsGoodFromThisMachineOnly(WarrenProcess warren) throws Exception {
    warren.withSettings("default_user = admin", "loopback_users = none").start();
    Api admin = warren.api().as("admin", "guest");

    assertThat(whoamiThroughAProxy(admin).expect(401).reason()).contains("via localhost");
    ConnectionFactory amqp = warren.broker().factory();
    amqp.setUsername("admin");
    amqp.newConnection().close();
    // With this property a client does not count as local, though it dials the loopback address.
    amqp.getClientProperties().put("warren_forwarded", true);
    assertThatThrownBy(amqp::newConnection).isInstanceOf(AuthenticationFailureException.class);

    admin
        .put("/api/users/admin", "{\"password\": \"own\", \"tags\": \"administrator\"}")
        .expect(204);
    whoamiThroughAProxy(admin.as("admin", "own")).expect(200);
    amqp.setPassword("own");
    amqp.newConnection().close();
  }

  @Test
  void theLastAdministratorStays(WarrenProcess warren) throws Exception {
    Api api = warren.start().api();
    String guest = "/api/users/guest";
    api.put("/api/users/no-password", "{\"tags\": \"administrator\"}").expect(201);
    String demoted = "{\"name\": \"guest\", \"password\": \"guest\", \"tags\": \"adminstrator\"}";

    assertThat(
            List.of(
                api.put(guest, demoted),
                api.put(guest, demoted.replace("adminstrator", "administrator,viewer")),
                api.put(guest, "{\"tags\": \"administrator\"}"),
                api.delete(guest),
                api.post("/api/users/bulk-delete", "{\"users\": [\"guest\"]}"),
                api.post("/api/definitions?dry_run=true", "{\"users\": [" + demoted + "]}"),
                api.post("/api/definitions", "{\"users\": [" + demoted + "]}")))
        .allSatisfy(reply -> assertThat(reply.expect(400).reason()).contains("no administrator"));

    api.put("/api/users/ann", "{\"password\": \"pw\", \"tags\": \"administrator\"}").expect(201);
    api.delete(guest).expect(204);
  }
}
