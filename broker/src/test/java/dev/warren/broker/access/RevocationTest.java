package dev.warren.broker.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.broker.LiveBroker;
import dev.warren.broker.LocalClient;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.codec.FieldTable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RevocationTest extends LiveBroker {
  private LocalClient ann;
  private LocalClient bob;

  @BeforeEach
  void connectTwoUsers() {
    admit("ann", "v");
    admit("bob", "v");
    declare("v", "q", FieldTable.EMPTY);
    ann = connect("ann", "v");
    bob = connect("bob", "v");
  }

  @Test
  void deletingAUserClosesOnlyThatUsersSessions() throws Exception {
    commit(new Change.RemoveUser("ann"));

    assertThat(ann.nextEvent()).isEqualTo("session: CONNECTION_FORCED - user 'ann' is deleted");
    assertThat(bob.publish("", "q", "still here")).isTrue();
  }

  @Test
  void aUserMadeAgainHasNoneOfTheOldPermissions() {
    commit(new Change.RemoveUser("ann"));
    commit(new Change.PutUser(user("ann", FieldTable.EMPTY)));

    assertThatThrownBy(() -> connect("ann", "v")).hasMessageContaining("refused for user 'ann'");
  }

  @Test
  void clearingPermissionsClosesTheSessionAndRequeuesWhatItHeld() throws Exception {
    ann.consume("q");
    bob.send("q", "held");
    assertThat(ann.nextEvent()).isEqualTo("held");

    commit(new Change.RemovePermission("v", "ann"));

    assertThat(ann.nextEvent()).contains("session: ", "vhost 'v' was revoked for user 'ann'");
    bob.consume("q");
    assertThat(bob.nextEvent()).isEqualTo("held");
  }

  @Test
  void aVhostMadeAgainDoesNotKeepItsSessions() throws Exception {
    commit(
        new Change.RemoveVhost("v"),
        new Change.PutVhost(VhostDefinition.named("v")),
        permit(".*", ".*"));

    assertThat(ann.nextEvent()).isEqualTo("session: CONNECTION_FORCED - vhost 'v' is deleted");
  }

  @Test
  void losingReadAccessEndsAConsumer() throws Exception {
    ann.consume("q");

    commit(permit(".*", "^other$"));

    assertThat(ann.nextEvent()).contains("channel: ACCESS_REFUSED - read access to queue 'q'");
    bob.send("q", "private");
    assertThat(bob.drain("q")).containsExactly("private");
  }

  @Test
  void keepingReadAccessKeepsAConsumer() throws Exception {
    ann.consume("q");

    commit(permit("", "^q$"));

    bob.send("q", "next");
    assertThat(ann.nextEvent()).isEqualTo("next");
  }

  @Test
  void losingWriteAccessStopsAPublisherThatRepeatsItself() {
    ann.send("q", "1", "2");

    commit(permit("", ".*"));

    assertThatThrownBy(() -> ann.send("q", "3"))
        .hasMessageContaining("write access to exchange 'amq.default'");
    assertThat(bob.drain("q")).containsExactly("1", "2");
  }

  @Test
  void aNewTopicPermissionStopsAPublisherThatRepeatsItself() {
    assertThat(ann.publish("amq.topic", "bob.news", "1")).isTrue();

    commit(
        new Change.PutTopicPermission(
            new TopicPermission("v", "ann", "amq.topic", "^{username}\\.", "")));

    assertThatThrownBy(() -> ann.publish("amq.topic", "bob.news", "2"))
        .hasMessageContaining("write access to topic 'bob.news'");
    assertThat(ann.publish("amq.topic", "ann.news", "3")).isTrue();
  }

  @Test
  void aLowerLimitRefusesNewSessionsAndKeepsOpenOnes() {
    commit(new Change.SetUserLimit("ann", "max-connections", 0L));

    assertThatThrownBy(() -> connect("ann", "v")).hasMessageContaining("limit (0) is reached");
    assertThat(ann.publish("", "q", "still here")).isTrue();
  }

  private static Change permit(String write, String read) {
    return new Change.PutPermission(new Permission("v", "ann", "", write, read));
  }
}
