package dev.warren.management.definitions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.broker.json.Document;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.NodeRules;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.queues.definition.QueueType;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class StartImportTest {
  private static final String FILE =
      """
      {'users': [{'name': 'ann', 'tags': 'management'}, {'name': 'bob'}], 'vhosts': [{'name': 'v'}],
       'permissions': [{'user': 'bob', 'vhost': 'v', 'configure': '', 'write': '', 'read': '.*'}],
       'queues': [{'name': 'q', 'vhost': 'v', 'arguments': {}}],
       'bindings': [{'source': 'amq.fanout', 'vhost': 'v', 'destination': 'q', 'destination_type': 'queue'}]}
      """;
  private static final String PROMOTED = FILE.replace("management", "monitoring");

  private final Topology topology = new Topology();

  @Test
  void onlyWhatChangedInTheFileIsApplied() {
    start("n1", FILE);
    topology.apply(List.of(new Change.RemoveUser("bob"), removeQueue()));

    assertThat(start("n1", FILE).changes()).isEmpty();
    start("n1", PROMOTED.replace("'name': 'q', 'vhost': 'v'", "'vhost': 'v',\r\n'name': 'q'"));

    assertThat(topology.user("ann").tags()).containsExactly("monitoring");
    assertThat(topology.user("bob")).isNull();
    assertThat(topology.vhost("v").queue("q")).isNull();
  }

  @Test
  void aChangedPasswordIsApplied() {
    start("n1", "{'users': [{'name': 'ann', 'password': 'one'}]}");
    start("n1", "{'users': [{'name': 'ann', 'password': 'two'}]}");
    assertThat(topology.user("ann").password().matches("two")).isTrue();

    topology.apply(List.of(new Change.RemoveUser("ann")));
    start("n1", "{'users': [{'password': 'two', 'name': 'ann'}]}");
    assertThat(topology.users()).isEmpty();
  }

  @Test
  void aLaterEntryStillOverridesOneThatChanged() {
    String file = "{'users': [{'name': 'ann', 'tags': '%s'}, {'name': 'ann', 'tags': 'viewer'}]}";
    start("n1", file.formatted("management"));
    start("n1", file.formatted("administrator"));

    assertThat(topology.user("ann").tags()).containsExactly("viewer");
  }

  @Test
  void aConflictIsLeftOutAndTriedAgainWhenTheFileNextChanges() {
    start("n1", FILE);
    String limited = PROMOTED.replace("{}", "{'x-max-length': 5}");

    assertThat(start("n1", limited).warnings())
        .singleElement()
        .asString()
        .contains("queues[0] (name 'q', vhost 'v')", "inequivalent arg 'x-max-length'");
    assertThat(topology.user("ann").tags()).containsExactly("monitoring");

    topology.apply(List.of(removeQueue()));
    assertThat(start("n1", limited + " ").warnings()).isEmpty();
    assertThat(topology.vhost("v").exchange("amq.fanout").bindings()).hasSize(1);
  }

  @Test
  void aBreakingContractIsLeftOutUntilItIsForced() {
    String file =
        "{'vhosts': [{'name': 'v'}], 'parameters': [{'vhost': 'v', 'component': 'contract', 'name': 'c', %s 'value': {'exchange': 'x', 'schema': %s}}]}";
    start("n1", file.formatted("", "{}"));
    assertThat(start("n1", file.formatted("", "{'required': ['a']}")).warnings())
        .singleElement()
        .asString()
        .contains("$.a is now required");
    assertThat(topology.vhost("v").contracts().history("c").number()).isEqualTo(1);

    start("n1", file.formatted("'force': true,", "{'required': ['a']}"));
    assertThat(topology.vhost("v").contracts().history("c").number()).isEqualTo(2);
  }

  @Test
  void aFaultOfTheFileItselfIsStillRefused() {
    start("n1", FILE);

    assertThatThrownBy(() -> start("n1", FILE.replace(".*", "(")))
        .hasMessageContaining("'read' must be a regular expression");
  }

  @Test
  void whatARestartDropsComesBackWithItsBindings() {
    String notDurable = FILE.replace("'arguments': {}", "'durable': false");
    start("n1", notDurable);
    topology.apply(List.of(new Change.DropTransient()));

    start("n1", notDurable);

    assertThat(topology.vhost("v").exchange("amq.fanout").bindings()).hasSize(1);
  }

  @Test
  void nodesWithTheSameOrAnOlderFileUndoNothing() {
    start("n1", FILE);
    topology.apply(List.of(new Change.RemoveUser("bob")));
    start("n2", FILE);
    start("n1", PROMOTED);
    start("n2", FILE);
    assertThat(topology.user("ann").tags()).containsExactly("monitoring");

    topology.apply(List.of(new Change.RemoveUser("ann")));
    start("n2", PROMOTED);
    start("n3", PROMOTED);
    assertThat(topology.users()).isEmpty();

    start("n1", FILE);
    assertThat(topology.user("ann").tags()).containsExactly("management");
  }

  @Test
  void aNodeThatJoinsOrCatchesUpWithOutdatedFilesUndoesNothing() {
    String demoted = FILE.replace("management", "viewer");
    start("n1", FILE);
    start("n2", FILE);
    start("n1", PROMOTED);
    start("n1", demoted);

    start("n3", FILE);
    start("n2", PROMOTED);
    assertThat(topology.user("ann").tags()).containsExactly("viewer");

    topology.apply(List.of(new Change.RemoveUser("ann")));
    start("n2", demoted);
    start("n3", demoted);
    assertThat(topology.user("ann")).isNull();

    start("n4", FILE.replace("management", "administrator"));
    assertThat(topology.user("ann").tags()).containsExactly("administrator");
  }

  @Test
  void theDigestOfFormatVersion1StillCounts() throws Exception {
    String digest =
        HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes(FILE)));
    topology.apply(
        List.of(
            new Change.PutParameter(
                new Parameter(
                    Parameter.GLOBAL, "", ParameterJson.IMPORTED_DIGEST, '"' + digest + '"'))));

    start("n1", FILE);
    start("n1", PROMOTED);

    assertThat(topology.users()).extracting(user -> user.name()).containsExactly("ann");
  }

  private Change removeQueue() {
    return new Change.RemoveQueue(topology.vhost("v").queue("q").id());
  }

  private static byte[] bytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }

  private ImportPlan start(String node, String json) {
    byte[] file = bytes(json);
    ImportPlan plan =
        StartImport.check(
            topology,
            NodeRules.of(QueueType.CLASSIC),
            node,
            List.of(file),
            List.of(Document.parse("test.json", file)));
    topology.apply(plan.and(new Change.Seeded()).changes());
    return plan;
  }
}
