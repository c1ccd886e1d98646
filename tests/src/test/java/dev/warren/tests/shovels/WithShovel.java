package dev.warren.tests.shovels;

import static dev.warren.tests.harness.Messages.send;

import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test with one shovel on the shared broker, which it can also reach as a foreign one. */
@WarrenOnly
abstract class WithShovel extends BrokerTest {
  Api api;
  TestShovel shovel;
  ForeignBroker foreign;
  String remote;
  String from;
  String to;

  @BeforeEach
  void prepare(Api shared) throws Exception {
    api = shared;
    shovel = new TestShovel(api, uniqueName());
    foreign = new ForeignBroker(broker.uri().getPort());
    remote = TestShovel.uri(broker.uri().getPort());
    from = queue();
    to = queue();
  }

  @AfterEach
  void remove() throws IOException {
    shovel.close();
    foreign.close();
  }

  static List<String> numbers(int first, int end) {
    return IntStream.range(first, end).mapToObj(Integer::toString).toList();
  }

  void fill(String queue, List<String> bodies) throws Exception {
    send(channel, queue, bodies.toArray(String[]::new));
  }

  /** Takes what this test's shovel has parked. */
  List<GetResponse> parked() throws IOException {
    List<GetResponse> parked = new ArrayList<>();
    for (GetResponse next; (next = channel.basicGet("amq.parked", true)) != null; ) {
      if (header(next, "x-parked-by").equals(shovel.name())) {
        parked.add(next);
      }
    }
    return parked;
  }

  static String header(GetResponse message, String name) {
    return String.valueOf(message.getProps().getHeaders().get(name));
  }

  /** Adds a user whose password is {@code pw}, with all permissions. */
  String user(String tags) {
    String user = uniqueName();
    api.put("/api/users/" + user, "{\"password\": \"pw\", \"tags\": \"" + tags + "\"}").expect(201);
    api.put(
            "/api/permissions/%2F/" + user,
            "{\"configure\": \".*\", \"write\": \".*\", \"read\": \".*\"}")
        .expect(201);
    return user;
  }
}
