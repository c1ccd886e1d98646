package dev.warren.tests.access;

import static dev.warren.tests.access.Logins.HEALTH;
import static dev.warren.tests.access.Logins.assertDenied;
import static dev.warren.tests.access.Logins.assertRefused;
import static dev.warren.tests.access.Logins.connect;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Slapd;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.shovels.TestShovel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WarrenOnly
class LdapTest {
  private static final String QUERIES =
      """
      [{rabbitmq_auth_backend_ldap, [
        {group_lookup_base, "ou=groups,dc=corp"},
        {vhost_access_query, {in_group_nested, "cn=staff,ou=groups,dc=corp"}},
        {resource_access_query,
          {for, [{resource, exchange, {constant, true}},
                 {resource, queue,
                   {'or', [{match, {string, "${name}"}, {string, "^${username}\\\\."}},
                           {match, {string, "${name}"}, {attribute, "${user_dn}", "description"}},
                           {'not', {in_group, "cn=missing,ou=groups,dc=corp"}}]}}]}},
        {topic_access_query, {'and', [{exists, "${user_dn}"}, {equals, "${routing_key}", "${username}"}]}},
        {tag_queries, [{administrator, {in_group, "cn=admins,ou=groups,dc=corp"}},
                       {management, {constant, true}}]}]}].
      """;

  private Slapd slapd;

  @BeforeEach
  void startDirectory(@TempDir Path directory) throws IOException {
    slapd = new Slapd(directory);
  }

  @AfterEach
  void stopDirectory() {
    slapd.close();
  }

  @Test
  void queriesDecideAndAnOutageLeavesConnectionsAlone(WarrenProcess warren) throws Exception {
    Files.writeString(warren.settingsFile().resolveSibling("advanced.config"), QUERIES);
    warren.withSettings(slapd.brokerSettings()).start();

    assertRefused(warren, "alice", "");
    assertRefused(warren, "alice", "wrong");
    assertRefused(warren, "nobody", "secret");
    connect(warren, "Müller, Jo", "secret").close();
    assertThatThrownBy(() -> connect(warren, "bob", "secret"))
        .hasStackTraceContaining("access to vhost '/' refused");
    Api root = warren.api().as("root", "secret");
    assertThat(root.get("/api/whoami").json().path("tags"))
        .hasToString("[\"administrator\",\"management\"]");
    assertThat(warren.api().as("bob", "secret").get("/api/vhosts").json()).isEmpty();
    Api alice = warren.api().as("alice", "secret");
    alice.get("/api/users").expect(401);
    alice.put("/api/queues/%2F/shared.a", "{\"durable\":true}").expect(201);
    alice.put("/api/queues/%2F/bob.a", "{\"durable\":true}").expect(401);

    try (Connection open = connect(warren, "alice", "secret")) {
      assertDenied(open, other -> other.queueDeclare("aliceX", true, false, false, null));
      assertDenied(open, other -> other.basicPublish("amq.topic", "bob", null, new byte[1]));
      Channel channel = open.createChannel();
      channel.queueDeclare("alice.in", true, false, false, null);
      channel.queueBind("alice.in", "amq.topic", "alice");
      channel.basicPublish("amq.topic", "alice", null, new byte[1]);
      eventually().until(() -> channel.basicGet("alice.in", true) != null);
      warren.api().get(HEALTH).expect(200);

      slapd.stop();
      assertRefused(warren, "alice", "secret");
      alice.get("/api/whoami").expect(503);
      assertThat(warren.api().get(HEALTH).expect(503).text())
          .contains("ldap", "Connection refused");
      channel.basicPublish("amq.topic", "alice", null, new byte[1]);
      eventually().until(() -> channel.basicGet("alice.in", true) != null);

      slapd.start();
      warren.api().get(HEALTH).expect(200);
      connect(warren, "alice", "secret").close();
    }
    assertThat(warren.output())
        .contains("'ldap' fails", "'ldap' answers again")
        .doesNotContain("secret");
  }

  @Test
  void aLookedUpUserGetsTheRightsOfTheInternalUserOfItsName(WarrenProcess warren) throws Exception {
    warren
        .withSettings(slapd.brokerSettings())
        .withSettings(
            "auth_backends.1.authz = internal",
            "auth_ldap.user_dn_pattern = ${username}",
            "auth_ldap.dn_lookup_attribute = sn",
            "auth_ldap.dn_lookup_base = dc=corp",
            "auth_ldap.dn_lookup_bind.user_dn = uid=reader," + Slapd.PEOPLE,
            "auth_ldap.dn_lookup_bind.password = secret")
        .start();
    for (String user : List.of("alice", "ali*")) {
      warren
          .api()
          .put("/api/users/" + user, "{\"password_hash\":\"\",\"tags\":\"monitoring\"}")
          .expect(201);
    }
    warren
        .api()
        .put("/api/permissions/%2F/alice", "{\"configure\":\"^a\",\"write\":\"\",\"read\":\"\"}")
        .expect(201);

    assertRefused(warren, "bob", "secret");
    assertRefused(warren, "ali*", "secret");
    warren.api().as("alice", "secret").get("/api/nodes").expect(200);
    Connection open = connect(warren, "alice", "secret");
    open.createChannel().queueDeclare("a", true, false, false, null);
    assertDenied(open, channel -> channel.queueDeclare("b", true, false, false, null));
    warren.api().delete("/api/users/alice").expect(204);
    eventually().until(() -> !open.isOpen());
  }

  @Test
  void aLinkActsForItsAuthorOnAnyNode() throws Exception {
    try (WarrenCluster cluster = WarrenCluster.of(3)) {
      for (WarrenProcess node : cluster.nodes()) {
        node.withSettings(slapd.brokerSettings())
            .withSettings(
                "auth_backends.1 = cache",
                "auth_cache.cached_backend = ldap",
                "auth_cache.cache_ttl = 600000",
                "auth_ldap.other_bind.user_dn = uid=reader," + Slapd.PEOPLE,
                "auth_ldap.other_bind.password = secret",
                "auth_ldap.queries.resource_access = {in_group, \"cn=hr,ou=groups,dc=corp\"}",
                "auth_ldap.queries.tags = [{policymaker, {constant, true}}]");
      }
      cluster.start();
      List<WarrenProcess> nodes = cluster.nodes();
      try (Connection one = connect(nodes.get(1), "alice", "secret");
          Connection two = connect(nodes.get(2), "alice", "secret")) {
        Channel in = one.createChannel();
        in.queueDeclare("from", true, false, false, null);
        in.queueDeclare("to", true, false, false, null);
        for (int i = 0; i < 50; i++) {
          in.basicPublish("", "from", null, new byte[] {(byte) i});
        }
        String shovel =
            """
            {"value": {"src-uri": "amqp://", "src-queue": "from", "dest-uri": "amqp://", "dest-queue": "to"}}""";
        Api bob = nodes.get(0).api().as("bob", "secret");
        bob.put("/api/parameters/shovel/%2F/s", shovel).expect(201);
        eventually().until(() -> bob.get("/api/links").text().contains("refused for user 'bob'"));
        nodes
            .get(0)
            .api()
            .as("alice", "secret")
            .put("/api/parameters/shovel/%2F/s", shovel)
            .expect(204);

        Channel out = two.createChannel();
        eventually().until(() -> out.messageCount("to") == 50);
        for (int i = 0; i < 50; i++) {
          assertThat(out.basicGet("to", true).getBody()).containsExactly(i);
        }
      }

      slapd.remove("alice");
      connect(nodes.get(1), "alice", "secret").close();
      Cli.of(nodes.get(0).api()).ok("ctl", "clear_auth_backend_cache");
      assertRefused(nodes.get(1), "alice", "secret");
      TestShovel link = new TestShovel(nodes.get(0).api(), "s");
      assertThat(link.status().path("author").asText()).isEqualTo("ldap:alice");
      link.api().post("/api/links/%2F/shovel/s/restart", "").expect(204);
      link.awaitError("retrying", "access to vhost '/' refused for user 'alice'");

      link.define(
          "'src-uri': 'amqp://bob:wrong@/%2F', 'src-queue': 'from', 'dest-uri': 'amqp://', 'dest-queue': 'to'");
      eventually(
          () ->
              assertThat(nodes)
                  .anySatisfy(node -> assertThat(node.output()).contains("login.link")));
    }
  }
}
