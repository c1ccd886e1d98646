package dev.warren.tests.console;

import static dev.warren.tests.harness.Waiting.eventually;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Sites;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WarrenOnly
class MeshPagesTest {
  @RegisterExtension static final Sites SITES = new Sites();

  @Test
  void anEventThatAPeerParksIsShownAtBothSitesAndRedriven() throws Exception {
    WarrenProcess lax = SITES.named("lax").withSettings("mesh.exchanges = ^md").start();
    WarrenProcess strict = SITES.named("strict").withSettings("mesh.exchanges = ^md").start();
    String contract = "/api/parameters/contract/%2F/ids";
    try (Connection sender = lax.connect();
        Connection receiver = strict.connect();
        Browser browser = new Browser(lax.api().base())) {
      Channel out = sender.createChannel();
      Channel in = receiver.createChannel();
      out.exchangeDeclare("md", "topic", true);
      in.exchangeDeclare("md", "topic", true);
      in.queueDeclare("q", true, false, false, null);
      in.queueBind("q", "md", "#");
      lax.api()
          .put(
              "/api/parameters/mesh-peer/%2F/strict",
              "{\"value\":{\"uri\":\"amqp://guest:guest@127.0.0.1:" + strict.port() + "\"}}")
          .expect(201);
      eventually()
          .until(
              () ->
                  !lax.api()
                      .post("/api/exchanges/%2F/md/route", "{}")
                      .json()
                      .path("queues")
                      .isEmpty());
      strict
          .api()
          .put(contract, "{\"value\":{\"exchange\":\"md\",\"schema\":{\"required\":[\"id\"]}}}")
          .expect(201);
      Messages.publish(out, "md", "k", Messages.PERSISTENT, "{}");

      browser
          .open("links")
          .signIn("guest", "guest")
          .shows("main", "strict has parked 1 event", "contract 'ids'");
      browser.click("Probe").shows("dialog", "parked");
      browser
          .moveTo(strict.api().base())
          .open("links")
          .signIn("guest", "guest")
          .shows("main", "This site has parked 1 event from lax");
      strict.api().delete(contract).expect(204);
      browser.click("Parked messages").click("Redrive").submit().shows(".gauge", "1 done");
      Messages.awaitReady(in, "q", 1);
    }
  }
}
