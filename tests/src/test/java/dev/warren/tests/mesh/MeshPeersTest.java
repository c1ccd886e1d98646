package dev.warren.tests.mesh;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.mesh.Meshes.HEALTH;
import static dev.warren.tests.mesh.Meshes.awaitError;
import static dev.warren.tests.mesh.Meshes.dial;
import static dev.warren.tests.mesh.Meshes.peer;
import static dev.warren.tests.mesh.Meshes.settle;
import static dev.warren.tests.mesh.Meshes.subscribe;
import static dev.warren.tests.mesh.Meshes.uri;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.ChannelAction;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.Sites;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Who may be a peer, and what it may do. All is set through the API, in a fresh virtual host. */
@WarrenOnly
class MeshPeersTest {
  @RegisterExtension static final Sites SITES = new Sites();
  private static final String V = "v";

  private static WarrenProcess hub;
  private static WarrenProcess shop;

  private Channel atHub;
  private Channel atShop;

  @BeforeAll
  static void start() throws Exception {
    hub = SITES.named("hub").launch();
    shop = SITES.named("shop").launch();
    for (WarrenProcess site : List.of(hub, shop)) {
      assertThat(site.awaitPortOrExit()).isTrue();
      site.api().put("/api/global-parameters/mesh-exchanges", "{\"value\":\"^md\"}").expect(201);
    }
    hub.api()
        .put("/api/users/link", "{\"password\":\"link\",\"tags\":\"policymaker\"}")
        .expect(201);
  }

  @BeforeEach
  void makeVhosts() throws Exception {
    atHub = enter(hub, V);
    atShop = enter(shop, V);
    permit("^md", "^md");
  }

  private static Channel enter(WarrenProcess site, String vhost) throws Exception {
    site.api().put("/api/vhosts/" + vhost, "{}").expect(201);
    site.api()
        .put(
            "/api/permissions/" + vhost + "/guest",
            "{\"configure\":\".*\",\"write\":\".*\",\"read\":\".*\"}");
    ConnectionFactory factory = site.broker().factory();
    factory.setVirtualHost(vhost);
    Channel channel = factory.newConnection().createChannel();
    channel.exchangeDeclare("md", "topic", true);
    channel.exchangeDeclare("md.pay", "topic", true);
    return channel;
  }

  private static void permit(String write, String read) {
    hub.api()
        .put(
            "/api/permissions/v/link",
            "{\"configure\":\"\",\"write\":\"%s\",\"read\":\"%s\"}".formatted(write, read));
  }

  private static void shopDialsHub() {
    dial(shop, V, "hub", uri("link", hub.port(), V));
  }

  @AfterEach
  void dropVhosts() {
    shop.api().delete("/api/vhosts/other");
    shop.api().delete("/api/vhosts/v").expect(204);
    hub.api().delete("/api/vhosts/v").expect(204);
  }

  @Test
  void sitesThatDialEachOtherShareOneConnection() throws Exception {
    subscribe(atHub, "q", "md", "#");
    subscribe(atShop, "q", "md", "#");
    shopDialsHub();
    settle(shop);
    dial(hub, V, "shop", uri("guest", shop.port(), V));
    eventually(() -> assertThat(peer(hub, V, "shop").path("dialled").asBoolean()).isTrue());
    eventually(() -> assertThat(hub.api().read("/api/connections/username/link")).isEmpty());
    settle(hub, shop);

    publish(atHub, "md", "k", PERSISTENT, "a");
    publish(atShop, "md", "k", PERSISTENT, "b");
    settle(hub);
    hub.api().delete("/api/parameters/mesh-peer/v/shop").expect(204);
    publish(atHub, "md", "k", PERSISTENT, "c");
    awaitReady(atShop, "q", 3);
    settle(hub);

    assertThat(drain(atHub, "q")).containsExactlyInAnyOrder("a", "b", "c");
    assertThat(drain(atShop, "q")).containsExactlyInAnyOrder("a", "b", "c");
  }

  @Test
  void aPeerGetsAndBringsOnlyWhatItsUserMay() throws Exception {
    permit("^md$", "^md$");
    hub.api()
        .put(
            "/api/topic-permissions/v/link",
            "{\"exchange\":\"md\",\"write\":\"^eu\",\"read\":\"^eu\"}")
        .expect(201);
    for (Channel site : List.of(atHub, atShop)) {
      subscribe(site, "q", "md.pay", "#");
      subscribe(site, "q", "md", "eu.#");
      subscribe(site, "q", "md", "us.#");
    }
    shopDialsHub();
    settle(shop);

    for (Channel site : List.of(atHub, atShop)) {
      String from = site.equals(atHub) ? "hub " : "shop ";
      publish(site, "md.pay", "eu", PERSISTENT, from + "pay");
      publish(site, "md", "us", PERSISTENT, from + "us");
      publish(site, "md", "eu", PERSISTENT, from + "eu");
    }
    settle(shop);

    assertThat(drain(atHub, "q"))
        .containsExactlyInAnyOrder("hub pay", "hub us", "hub eu", "shop eu");
    assertThat(drain(atShop, "q"))
        .containsExactlyInAnyOrder("shop pay", "shop us", "shop eu", "hub eu");
    assertThat(peer(shop, V, "hub").path("refused").toString())
        .contains("read access to exchange 'md.pay'", "read access to topic 'us.#'");
    assertThat(peer(hub, V, "shop").path("refused").toString())
        .contains("write access to exchange 'md.pay'");

    permit("^md$", "^$");
    awaitError(shop, V, "hub", "ACCESS_REFUSED");
    publish(atHub, "md", "eu", PERSISTENT, "held");
    eventually(() -> assertThat(peer(hub, V, "shop").at("/out/backlog").asLong()).isEqualTo(1));
    assertThat(shop.api().get(HEALTH).expect(503).reason()).contains("ACCESS_REFUSED");
  }

  @Test
  void aLinkThatIsNotRunningShowsWhatWaitsForIt() throws Exception {
    atHub.queueDeclare("q", true, false, false, null);
    atHub.queueBind("q", "md", "#");
    shopDialsHub();
    settle(shop);
    shop.api().put("/api/links/v/mesh/hub/pause", "").expect(204);
    eventually(() -> assertThat(peer(shop, V, "hub").path("state").asText()).isEqualTo("paused"));

    publish(atShop, "md", "k", PERSISTENT, "a", "b");

    eventually(
        () -> assertThat(shop.api().read("/api/links/v").at("/0/backlog").asInt()).isEqualTo(2));
    shop.api().delete("/api/links/v/mesh/hub/pause").expect(204);
    eventually(() -> assertThat(shop.api().read("/api/links/v").at("/0/backlog")).hasToString("0"));
  }

  @Test
  void aFullQueueBlocksTheLinkAtBothSitesAndLosesNothing() throws Exception {
    atShop.queueDeclare(
        "q", true, false, false, Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
    atShop.queueBind("q", "md", "#");
    shopDialsHub();
    settle(shop);

    publish(atHub, "md", "k", PERSISTENT, "a", "b", "c");
    awaitError(shop, V, "hub", "a queue is full");
    awaitError(hub, V, "shop", "a queue is full");

    assertThat(Inbox.autoAck(atShop, "q").nextBodies(3)).containsExactly("a", "b", "c");
    settle(hub);
  }

  @Test
  void peersInTheSettingsComeAndGoWithAReload() throws Exception {
    String before = Files.readString(shop.settingsFile());
    Files.writeString(
        shop.settingsFile(), before + "mesh.peers.hub.uri = " + uri("link", hub.port(), V));
    shop.signal("HUP");
    eventually(() -> assertThat(peer(hub, V, "shop").path("state").asText()).isEqualTo("running"));
    assertThat(shop.api().delete("/api/mesh/v/hub").expect(400).reason()).contains("settings file");

    Files.writeString(shop.settingsFile(), before);
    shop.signal("HUP");
    awaitError(shop, V, "hub", "does not dial it");
    shop.api().delete("/api/mesh/v/hub").expect(204);
  }

  @Test
  void aSecondSiteCannotTakeANameOrAnswerToAnother() throws Exception {
    shopDialsHub();
    settle(shop);
    shop.api().delete("/api/parameters/mesh-peer/v/hub").expect(204);
    awaitError(hub, V, "shop", "not connected");

    // Another virtual host proves its name differently, just as another broker would.
    enter(shop, "other");
    String toHub = "{\"value\":{\"uri\":\"" + uri("link", hub.port(), V) + "\"}}";
    shop.api().put("/api/parameters/mesh-peer/other/hub", toHub).expect(201);
    awaitError(shop, "other", "hub", "knows another site named 'shop'");
    shop.api().put("/api/parameters/mesh-peer/other/depot", toHub).expect(201);
    awaitError(shop, "other", "depot", "is 'hub', not 'depot'");
    dial(shop, "other", "shop", uri("guest", shop.port(), V));
    awaitError(shop, "other", "shop", "both sites are named 'shop'");
  }

  @Test
  void aStrangerCannotTakeANameBeforeAnyExchangeExists() throws Exception {
    atHub.exchangeDelete("md");
    atHub.exchangeDelete("md.pay");
    permit("^app", "^app");
    shopDialsHub();
    awaitError(shop, V, "hub", "read and write permission on 'md'");
    assertThat(peer(hub, V, "shop").isMissingNode()).isTrue();

    permit("^md", "^md");
    settle(shop);
  }

  @Test
  void anAbandonedPeerIsShownKeptFromClientsAndPoliciesAndCanBeRemoved() throws Exception {
    hub.api()
        .put("/api/policies/v/short", "{\"pattern\":\".*\",\"definition\":{\"max-length\":1}}")
        .expect(201);
    subscribe(atShop, "q", "md", "#");
    shopDialsHub();
    settle(shop);
    shop.api().delete("/api/mesh/v/hub").expect(204);
    awaitError(hub, V, "shop", "not connected");

    publish(atHub, "md", "k", PERSISTENT, "a", "b");
    publish(atHub, "", "amq.mesh.shop", PERSISTENT, "smuggled");

    eventually(() -> assertThat(peer(hub, V, "shop").at("/out/backlog").asLong()).isEqualTo(2));
    assertThat(peer(shop, V, "hub").isMissingNode()).isTrue();
    assertThat(hub.api().get("/api/definitions").text()).doesNotContain("amq.mesh");
    for (ChannelAction theft :
        List.<ChannelAction>of(
            channel -> Inbox.autoAck(channel, "amq.mesh.shop"),
            channel -> channel.basicGet("amq.mesh.shop", true),
            channel -> channel.queueBind("amq.mesh.shop", "amq.fanout", ""))) {
      assertThat(Refusal.provoke(atHub.getConnection().createChannel(), theft).text())
          .contains("is for the event mesh alone");
    }
    Cli.of(hub.api()).ok("links", "remove-peer", "shop", "--vhost", V, "--yes");
    hub.api().delete("/api/mesh/v/shop").expect(404);
    hub.api().get("/api/queues/v/amq.mesh.shop").expect(404);
    hub.api().get(HEALTH).expect(200);
  }

  @Test
  void onlyAnAdministratorSetsTheMeshUpAndOnlyWithSoundValues() {
    Api policymaker = hub.api().as("link", "link");
    String toShop = "{\"value\":{\"uri\":\"" + uri("guest", shop.port(), V) + "\"}}";
    policymaker.put("/api/parameters/mesh-peer/v/shop", toShop).expect(401);
    policymaker.put("/api/global-parameters/mesh-exchanges", "{\"value\":\".*\"}").expect(401);
    policymaker.delete("/api/global-parameters/mesh-exchanges").expect(401);
    hub.api().put("/api/global-parameters/mesh-exchanges", "{\"value\":\"(\"}").expect(400);
    hub.api().put("/api/parameters/mesh-peer/v/shop", "{\"value\":{}}").expect(400);
    hub.api().put("/api/parameters/mesh-peer/v/shop", "{\"value\":{\"uri\":\"x\"}}").expect(400);

    hub.api().put("/api/parameters/mesh-peer/v/shop", toShop).expect(201);
    settle(hub);
    assertThat(hub.api().get("/api/mesh").text()).contains("127.0.0.1").doesNotContain(":guest@");
  }
}
