package dev.warren.tests.api;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Connection;
import com.rabbitmq.http.client.domain.TopicPermissions;
import com.rabbitmq.http.client.domain.UserInfo;
import com.rabbitmq.http.client.domain.UserPermissions;
import dev.warren.tests.harness.Api;
import java.util.List;
import org.junit.jupiter.api.Test;

class UsersApiTest extends ApiTest {
  @Test
  void aUserGetsInWithItsPasswordAndPermissionsUntilItIsDeleted() throws Exception {
    String name = userName();
    client.createUser(name, "pä:ss".toCharArray(), List.of("management"));
    Api user = api.as(name, "pä:ss");
    assertThat(user.client().whoAmI().getTags()).containsExactly("management");
    assertThat(client.getUsersWithoutPermissions())
        .extracting(UserInfo::getName)
        .contains(name)
        .doesNotContain("guest");
    assertThatThrownBy(() -> connect(user)).hasStackTraceContaining("NOT_ALLOWED");

    client.updatePermissions(vhost, name, new UserPermissions("^r", "^w", "^c"));
    assertThat(client.getPermissionsIn(vhost))
        .extracting(UserPermissions::getUser)
        .containsExactlyInAnyOrder("guest", name);
    assertThat(client.getPermissionsOf(name))
        .extracting(UserPermissions::getWrite)
        .containsExactly("^w");
    Connection connection = connect(user);

    client.deleteUsers(List.of(name, unique()));
    eventually().until(() -> !connection.isOpen());
    user.get("/api/whoami").expect(401);
    assertThat(client.getUser(name)).isNull();
  }

  @Test
  void aNewPasswordEndsTheOldOneAndKeepsTheLimits() throws Exception {
    Api user = user("management");
    user.get("/api/whoami").expect(200);
    client.limitUserMaxChannels(user.user(), 3);
    client.updateUser(user.user(), "new".toCharArray(), List.of("monitoring"));

    user.get("/api/whoami").expect(401);
    assertThat(api.as(user.user(), "new").client().whoAmI().getTags())
        .containsExactly("monitoring");
    assertThat(client.getUserLimits(user.user()).getMaxChannels()).isEqualTo(3);
    client.clearUserMaxChannelsLimit(user.user());
    assertThat(api.read("/api/user-limits/" + user.user())).isEmpty();
  }

  @Test
  void topicPermissionsAreKeptForEachExchange() throws Exception {
    String name = user("").user();
    client.updateTopicPermissions(vhost, name, new TopicPermissions("amq.topic", "^a", "^a"));
    client.updateTopicPermissions(vhost, name, new TopicPermissions("other", "^b", "^b"));
    api.delete("/api/topic-permissions/" + v + "/" + name + "/other").expect(204);
    assertThat(client.getTopicPermissions(vhost, name))
        .extracting(TopicPermissions::getExchange)
        .containsExactly("amq.topic");
    client.clearTopicPermissions(vhost, name);
    assertThat(api.read("/api/users/" + name + "/topic-permissions")).isEmpty();
  }

  @Test
  void whatIsMissingOrWrongIsRefused() {
    String all = json("{'configure':'','write':'','read':''}");
    assertThat(api.put("/api/users/" + userName(), json("{'password':'p'}")).expect(400).reason())
        .isEqualTo("tags_not_present");
    assertThat(api.put("/api/permissions/" + v + "/" + unique(), all).expect(400).reason())
        .isEqualTo("vhost_or_user_not_found");
    api.put("/api/permissions/" + v + "/guest", json("{'configure':'(','write':'','read':''}"))
        .expect(400);
    api.delete("/api/users/" + unique()).expect(404);
    api.get("/api/users/" + unique() + "/permissions").expect(404);
  }
}
