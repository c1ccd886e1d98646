package dev.warren.auth.ldap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.unboundid.ldap.listener.InMemoryDirectoryServer;
import com.unboundid.ldap.listener.InMemoryDirectoryServerConfig;
import com.unboundid.ldap.listener.InMemoryListenerConfig;
import dev.warren.broker.access.LoopbackUsers;
import dev.warren.broker.login.LoginAttempt;
import dev.warren.broker.login.LoginRefused;
import dev.warren.broker.login.Principal;
import dev.warren.server.tls.DiallingTls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class LdapBackendTest {
  private InMemoryDirectoryServer directory;
  private LdapBackend backend;

  @BeforeEach
  void start() throws Exception {
    var config = new InMemoryDirectoryServerConfig("dc=corp");
    config.setSchema(null);
    config.setListenerConfigs(
        InMemoryListenerConfig.createLDAPConfig(
            "plain", InetAddress.getLoopbackAddress(), 0, null));
    directory = new InMemoryDirectoryServer(config);
    directory.add("dn: dc=corp", "objectClass: domain");
    directory.add(
        "dn: uid=ann,dc=corp", "objectClass: person", "account: ann", "userPassword: hers");
    directory.add(
        "dn: uid=boss,dc=corp", "objectClass: person", "account: eve", "userPassword: his");
    directory.add("dn: uid=eve,dc=corp", "objectClass: person", "userPassword: own");
    directory.startListening();
    var servers =
        servers(directory.getListenPort(), LdapOptions.Encryption.NONE, Duration.ofMinutes(1));
    backend =
        new LdapBackend(
            new LdapOptions(
                servers,
                "${username}",
                "uid=${username},dc=corp",
                new LdapOptions.Lookup("dc=corp", "account", null),
                new LdapOptions.Bind("uid=boss,dc=corp", "his"),
                Map.of(),
                Map.of(),
                false));
  }

  @AfterEach
  void stop() {
    backend.close();
    directory.close();
  }

  private Principal logIn(String name, String password) {
    return backend.authenticate(new LoginAttempt(name, password, "")).join();
  }

  @Test
  void aLookupDoesNotTurnAUserIntoAnother() {
    assertThat(logIn("ann", "hers").rights().saved()).isEqualTo("uid=ann,dc=corp");
    assertThatThrownBy(() -> logIn("eve", "own")).hasCauseInstanceOf(LoginRefused.class);
  }

  @Test
  void anotherSpellingOfALoopbackUserIsOneToo() {
    Principal ann = logIn("ANN", "hers");
    assertThat(ann.needsLoopback(new LoopbackUsers(Set.of("ann")), "hers")).isTrue();
    assertThat(ann.needsLoopback(new LoopbackUsers(Set.of("anne")), "hers")).isFalse();
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aServerThatNeverShakesHandsKeepsNoThread() throws Exception {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      var pool =
          new ServerPool(
              servers(silent.getLocalPort(), LdapOptions.Encryption.TLS, Duration.ofMillis(200)));
      assertThatThrownBy(() -> pool.run(connected -> true)).isInstanceOf(IOException.class);
      pool.close();
    }
  }

  private static LdapOptions.Servers servers(
      int port, LdapOptions.Encryption encryption, Duration timeout) {
    return new LdapOptions.Servers(
        List.of("127.0.0.1"),
        port,
        encryption,
        DiallingTls.DEFAULT,
        null,
        timeout,
        Duration.ofMinutes(1),
        1);
  }
}
