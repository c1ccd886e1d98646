package dev.warren.federation.link;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.LiveBroker;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Parameter;
import org.junit.jupiter.api.Test;

class LinkStateTest extends LiveBroker {
  @Test
  void theStoredKeyOfASavedValueDoesNotChange() {
    LinkId id = new LinkId("shovel", "/", "a");
    String key =
        "{'link':{'kind':'shovel','vhost':'/','name':'a'},'name':'quota'}".replace('\'', '"');
    commit(new Change.PutParameter(new Parameter(Parameter.GLOBAL, "link-state", key, "7")));
    LinkState state = new LinkState(broker, id, Runnable::run);

    assertThat(state.read("quota").asInt()).isEqualTo(7);
    assertThat(state.names()).containsExactly("quota");
    assertThat(LinkState.owners(broker.topology())).containsExactly(id);
  }
}
