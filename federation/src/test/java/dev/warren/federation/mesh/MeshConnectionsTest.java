package dev.warren.federation.mesh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.LiveBroker;
import dev.warren.broker.LocalClient;
import dev.warren.codec.FieldTable;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MeshConnectionsTest extends LiveBroker {
  @Test
  void aPeersFifthConnectionClosesItsFirst() throws InterruptedException {
    admit("u", "/");
    declare("/", "q", FieldTable.EMPTY);
    new Mesh(broker).site().configure("here", "^md");
    List<LocalClient> links = Stream.generate(() -> connect("u", "/")).limit(5).toList();
    links.forEach(
        link -> link.greet(new MeshProtocol.Greeting("there", "here", "0".repeat(64)).encode()));
    assertThat(links.get(0).nextEvent()).contains("site 'there' has newer connections to 'here'");
    assertThat(links.get(1).ready("q")).isZero();
  }
}
