package dev.warren.broker.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.User;
import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import dev.warren.codec.record.RecordCodec;
import dev.warren.queues.Sample;
import dev.warren.queues.SimulatedDisk;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class TopologyTest {
  private final List<Throwable> failures = new CopyOnWriteArrayList<>();

  @Property(seed = "1", tries = 100)
  void itsDescriptionRebuildsIt(@ForAll long seed) {
    Topology live = new Topology();
    RandomChanges changes = new RandomChanges(new Random(seed));
    for (int left = 400; left > 0; left--) {
      live.apply(List.of(changes.next()));
    }
    List<Change> description = TopologyDescription.of(live);
    Topology rebuilt = new Topology();
    rebuilt.apply(description);
    assertThat(facts(rebuilt)).containsExactlyInAnyOrderElementsOf(facts(live));
  }

  @Property(seed = "1", tries = 100)
  void oneThatFellBehindBecomesWhatIsDescribed(@ForAll long seed) {
    Topology live = new Topology();
    Topology behind = new Topology();
    RandomChanges changes = new RandomChanges(new Random(seed));
    for (int left = 400; left > 0; left--) {
      List<Change> change = List.of(changes.next());
      live.apply(change);
      behind.apply(left > 150 ? change : List.of());
    }
    List<Change> description = TopologyDescription.of(live);
    behind.replaceWith(description);
    assertThat(facts(behind)).containsExactlyInAnyOrderElementsOf(facts(live));
  }

  @Test
  void everyKindOfChangeIsReadAsItWasWritten() {
    RandomChanges changes = new RandomChanges(new Random(1));
    Set<Class<?>> kinds = new HashSet<>();
    ByteBuf bytes = Unpooled.buffer();
    for (int left = 30_000; left > 0; left--) {
      Change change = changes.next();
      kinds.add(change.getClass());
      RecordCodec.write(bytes, change);
      assertThat(RecordCodec.read(bytes, Change.class)).isEqualTo(change);
      assertThat(bytes.isReadable()).isFalse();
    }
    assertThat(kinds).containsExactlyInAnyOrder(Change.class.getPermittedSubclasses());
  }

  @Test
  void ofTwoAdministratorsWhoRemoveEachOtherOneStays() {
    Topology topology = new Topology();
    for (String name : List.of("ann", "bo")) {
      User user =
          new User(
              name, PasswordHash.ofWellKnown(name), List.of("administrator"), FieldTable.EMPTY);
      topology.apply(List.of(new Change.PutUser(user)));
    }

    for (String name : List.of("ann", "bo")) {
      // One by one, as recovery may apply them.
      topology.apply(List.of(new Change.ChangeUsers(List.of(), List.of(name), List.of(), 1)));
      topology.apply(List.of(new Change.PutVhost(VhostDefinition.named("with " + name))));
      topology.apply(List.of(new Change.PutVhost(VhostDefinition.named("after " + name))));
    }

    assertThat(topology.users()).extracting(User::name).containsExactly("bo");
    assertThat(topology.vhosts())
        .extracting(VirtualHost::name)
        .containsExactlyInAnyOrder("with ann", "after ann", "after bo");
  }

  @Test
  void anEditRevivesNothingAndReplacesOnlyWhatItRead() {
    Topology topology = new Topology();
    topology.apply(
        List.of(
            new Change.ProtectVhost("gone", true),
            new Change.SetVhostLimit("gone", "max-queues", 1L),
            new Change.SetUserLimit("gone", "max-channels", 1L),
            new Change.PutParameter(global("1")),
            new Change.ReplaceParameter(global("2"), "1"),
            new Change.ReplaceParameter(global("3"), "1")));

    assertThat(topology.vhosts()).isEmpty();
    assertThat(topology.users()).isEmpty();
    assertThat(topology.parameters()).containsExactly(global("2"));
  }

  private static Parameter global(String json) {
    return new Parameter(Parameter.GLOBAL, "", "p", json);
  }

  @Test
  void aProtectionThatComesFirstStopsADeletion() {
    Topology topology = new Topology();
    topology.apply(
        List.of(
            new Change.PutVhost(VhostDefinition.named("kept").withProtection(true)),
            new Change.PutVhost(VhostDefinition.named("gone")),
            new Change.RemoveVhostUnlessProtected("kept"),
            new Change.RemoveVhostUnlessProtected("gone")));

    assertThat(topology.vhosts()).extracting(VirtualHost::name).containsExactly("kept");
  }

  @RepeatedTest(2)
  @Timeout(300)
  void theLogBringsBackWhatWasCommitted(RepetitionInfo seed, @TempDir Path directory)
      throws IOException {
    Random random = new Random(seed.getCurrentRepetition());
    RandomChanges changes = new RandomChanges(random);
    Topology expected = new Topology();
    Path data = directory.resolve("first");
    for (int life = 0; life < 5; life++) {
      Topology live = new Topology();
      boolean losesPower = life % 2 == 0;
      try (SimulatedDisk disk = new SimulatedDisk(data, SimulatedDisk.Flaw.NONE);
          LocalTopologyLog log =
              LocalTopologyLog.open(data.resolve("log"), disk, live, failures::add)) {
        if (life % 2 == 1) {
          // Only what outlives a restart is synced, and the broker drops the rest as it starts.
          log.commit(new Change.DropTransient()).join();
          expected.apply(List.of(new Change.DropTransient()));
        }
        assertThat(facts(live)).containsExactlyInAnyOrderElementsOf(facts(expected));
        for (int left = 5; left > 0; left--) {
          List<Change> commit = Stream.generate(changes::next).limit(left == 5 ? 200 : 1).toList();
          log.commit(commit).join();
          expected.apply(commit);
        }
        if (losesPower) {
          data = directory.resolve("after-" + life);
          disk.cutPower(data, random);
        }
      }
    }
    assertThat(failures).isEmpty();
  }

  /** All that can be seen of a topology without {@link Topology#describe}. */
  private static List<Object> facts(Topology topology) {
    List<Object> facts = new ArrayList<>(topology.users());
    facts.add(topology.isSeeded());
    facts.add(topology.role());
    facts.addAll(topology.erasures().all());
    facts.addAll(topology.parameters());
    topology
        .queues()
        .forEach(
            queue ->
                facts.add(
                    List.of(
                        queue.definition(), queue.settings(), queue.isPaused(), queue.vhostId())));
    PropertiesView properties = Sample.persistent(0, 100).content().properties();
    for (VirtualHost vhost : topology.vhosts()) {
      facts.add(List.of(vhost.id(), vhost.definition()));
      facts.addAll(vhost.permissions().all());
      facts.addAll(vhost.permissions().allTopics());
      facts.addAll(vhost.policies().all());
      vhost.contracts().all().forEach(each -> facts.add(vhost.contracts().history(each.name())));
      vhost.queues().forEach(queue -> facts.add(List.of(queue.id(), Set.copyOf(queue.inbound))));
      for (Exchange exchange : vhost.exchanges()) {
        facts.addAll(exchange.bindings());
        for (String key : RandomChanges.KEYS) {
          List<Queue> reached = Routing.from(exchange, vhost, List.of(key), properties).queues();
          facts.add(
              List.of(
                  exchange.definition(), key, reached.stream().map(Queue::id).sorted().toList()));
        }
      }
    }
    return facts;
  }
}
