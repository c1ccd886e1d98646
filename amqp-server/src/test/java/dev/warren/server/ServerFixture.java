package dev.warren.server;

import dev.warren.broker.LiveBroker;
import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.User;
import dev.warren.broker.topology.Change;
import dev.warren.codec.BasicMethod;
import dev.warren.codec.ConnectionMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Method;
import dev.warren.codec.Octets;
import dev.warren.server.tls.CertificateName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test of connections to a broker that has the user ann and the queue q. */
abstract class ServerFixture extends LiveBroker {
  static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(10);
  static final Method PUBLISH = new BasicMethod.Publish("", Octets.of("q"), false, false);
  static final int MAX_CONNECTIONS = 2;

  private final List<TestClient> clients = new ArrayList<>();
  private ServerContext server;

  @BeforeEach
  final void startServer() {
    admit("ann", "/");
    addUser("ann");
    declare("/", "q", FieldTable.EMPTY);
    server =
        new ServerContext(
            broker,
            new ServerOptions(
                60,
                8192,
                10,
                MAX_CONNECTIONS,
                HANDSHAKE_TIMEOUT,
                false,
                List.of("PLAIN", "AMQPLAIN", "EXTERNAL"),
                null,
                Set.of("local"),
                new CertificateName.Common(),
                "here",
                "1.0",
                Map.of()),
            OtherProtocol.NONE);
  }

  final void addUser(String name) {
    commit(
        new Change.PutUser(
            new User(name, PasswordHash.ofWellKnown("secret"), List.of(), FieldTable.EMPTY)));
  }

  @AfterEach
  final void hangUpAll() {
    clients.forEach(TestClient::hangUp);
    clients.clear();
  }

  /** Returns a client that has sent nothing yet. */
  final TestClient accept() throws Exception {
    TestClient client = new TestClient(server);
    clients.add(client);
    return client;
  }

  /** Returns a client with channel 1 open, and no heartbeats. */
  final TestClient connected(String... capabilities) throws Exception {
    TestClient client = accept();
    client.logIn(capabilities);
    client.open(new ConnectionMethod.TuneOk(3, TestClient.FRAME_MAX, 0));
    client.openChannel(1);
    return client;
  }

  static Frame[] message(int channel, String body) {
    return new Frame[] {
      Frame.of(channel, PUBLISH), Frame.header(channel, body.length()), Frame.body(channel, body)
    };
  }
}
