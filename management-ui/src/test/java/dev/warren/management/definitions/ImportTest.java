package dev.warren.management.definitions;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Document;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.NodeRules;
import dev.warren.broker.topology.Topology;
import dev.warren.queues.definition.QueueType;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportTest {
  private final Topology topology = new Topology();

  @BeforeEach
  void defineSomething() {
    apply(
        """
        {'users': [{'name': 'u'}], 'vhosts': [{'name': 'v', 'limits': {'max-queues': 2}}],
         'queues': [{'name': 'q', 'vhost': 'v'}],
         'exchanges': [{'name': 'hash', 'vhost': 'v', 'type': 'x-consistent-hash'}]}
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          users | {'name': ''} | 'name' must be 1 to 255 bytes long
          users | {'name': '\\ud800'} | half of a Unicode surrogate pair
          users | {'name': 'a', 'password_hash': 'secret!'} | (name 'a'): 'password_hash' must be base64
          users | {'name': 'a', 'password_hash': 'AAAA', 'password': 'secret'} | has both
          users | {'name': 'a', 'limits': {'max-queues': 1}} | 'max-queues' is not a limit
          vhosts | {'name': 'w', 'default_queue_type': 'lazy'} | must be classic, quorum or stream
          permissions | {'user': 'u', 'vhost': 'v', 'configure': '(', 'write': '', 'read': ''} | 'configure' must be a regular expression
          permissions | {'user': 'x', 'vhost': 'v', 'configure': '', 'write': '', 'read': ''} | no user 'x'
          permissions | {'user': 'u', 'vhost': 'v', 'configure': '', 'write': ''} | 'read' is missing
          topic_permissions | {'user': 'u', 'vhost': 'v', 'exchange': 'e', 'write': '[', 'read': ''} | 'write' must be a regular expression
          policies | {'vhost': 'v', 'name': 'p', 'pattern': '', 'definition': {}} | 'definition' is empty
          policies | {'vhost': 'v', 'name': 'p', 'pattern': '*', 'definition': {'expires': 1}} | 'pattern' must be
          policies | {'vhost': 'v', 'name': 'p', 'pattern': '', 'definition': {'max-lenght': 1}} | 'max-lenght' is not a policy key
          policies | {'vhost': 'v', 'name': 'p', 'pattern': '', 'definition': {'message-ttl': '1'}} | 'message-ttl' must be a whole number
          policies | {'vhost': 'v', 'name': 'p', 'pattern': '', 'definition': {'ha-mode': 'exactly'}} | needs a number in 'ha-params'
          policies | {'vhost': 'v', 'name': 'p', 'pattern': '', 'apply-to': 'queue', 'definition': {'expires': 1}} | 'apply-to' must be
          parameters | {'vhost': 'v', 'component': 'operator_policy', 'name': 'p', 'value': {'pattern': '', 'definition': {'dead-letter-exchange': 'x'}}} | an operator policy cannot set
          parameters | {'vhost': 'v', 'component': 'shovel', 'name': 's', 'value': {'src-uri': 'amqp://u:secret@h', 'src-queue': 'q'}} | 'dest-uri' is missing
          parameters | {'vhost': 'v', 'component': 'spade', 'name': 's', 'value': {}} | 'component' must be
          queues | {'name': 'n', 'vhost': 'w'} | (name 'n', vhost 'w'): no vhost 'w'
          queues | {'name': 'n', 'vhost': 'v', 'arguments': {'x-message-ttl': -1}} | invalid arg 'x-message-ttl'
          queues | {'name': 'n', 'vhost': 'v', 'arguments': {'x': 1e999}} | 'x' must be a number that fits
          queues | {'name': 'a', 'vhost': 'v'}, {'name': 'b', 'vhost': 'v'} | [1] (name 'b', vhost 'v'): the vhost's limit of 2 queues
          exchanges | {'name': 'e', 'vhost': 'v', 'type': 'x-rondom'} | unknown exchange type 'x-rondom'
          exchanges | {'name': 'e', 'vhost': 'v', 'type': 'x-delayed-message'} | 'x-delayed-type'
          bindings | {'source': 'e', 'vhost': 'v', 'destination': 'q', 'destination_type': 'queue'} | no exchange 'e'
          bindings | {'source': 'amq.topic', 'vhost': 'v', 'destination': 'n', 'destination_type': 'queue'} | no queue 'n'
          bindings | {'source': 'hash', 'vhost': 'v', 'destination': 'q', 'destination_type': 'queue', 'routing_key': 'heavy'} | heavy
          """)
  void aRefusalNamesTheEntryAndShowsNoSecret(String list, String entries, String fault) {
    assertThatThrownBy(() -> check("{'%s': [%s]}".formatted(list, entries)))
        .isInstanceOf(DefinitionException.class)
        .hasMessageStartingWith("test.json: " + list + "[")
        .hasMessageContaining(fault)
        .hasMessageNotContaining("secret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `` | must hold one JSON object
          [] | must hold one JSON object
          {'users': {}} | 'users' must be a list
          {'users': [{'password': secret}]} | not valid JSON
          {'users': [], 'users': []} {} | not valid JSON
          {} {} | not valid JSON
          """)
  void refusesWhatIsNoDefinitionsFile(String json, String fault) {
    assertThatThrownBy(() -> check(json))
        .hasMessageStartingWith("test.json:")
        .hasMessageContaining(fault)
        .hasMessageNotContaining("secret")
        .hasNoCause();
  }

  @Test
  void refusesEntriesBeyondTheLimits() {
    String queue = "{'queues': [{'name': 'n', 'vhost': 'v', 'arguments': {'x': %s}}]}";

    assertThatThrownBy(() -> check(queue.formatted("'" + "x".repeat(3 << 20) + "'")))
        .hasMessageEndingWith("larger than 64 KiB");
    assertThatThrownBy(() -> check(queue.formatted("[".repeat(100) + "]".repeat(100))))
        .hasMessageContaining("nested more than 32 levels");
  }

  @Test
  void filesSavedOnWindowsReadTheSame() {
    String json = "{\n  \"vhosts\": [{\"name\": \"Zürich\"}]\n}\n";
    String windows = json.replace("\n", "\r\n");
    Document plain = Document.parse("f", json.getBytes(UTF_8));

    assertThat(Document.parse("f", ("\uFEFF" + windows).getBytes(UTF_8))).isEqualTo(plain);
    assertThat(Document.parse("f", windows.getBytes(UTF_16))).isEqualTo(plain);
  }

  @Test
  void checkingChangesNothing() {
    long before = topology.version();

    assertThat(check("{'users': [{'name': 'new'}]}").changes()).hasSize(1);
    assertThat(topology.version()).isEqualTo(before);
  }

  @Test
  void warnsOfWhatItLeavesOut() {
    ImportPlan plan = check("{'queue': [{}], 'queues': [{'name': 'amq.gen-1', 'vhost': 'v'}]}");

    assertThat(plan.changes()).isEmpty();
    assertThat(plan.warnings())
        .satisfiesExactly(
            first -> assertThat(first).contains("the list 'queue' is not imported"),
            second -> assertThat(second).contains("Left out queue 'amq.gen-1'"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'policies': [7] | policies[0]: it is not a JSON object
          'queues': [], 'queues': [{'name': 'n'}] | test.json:1:43: left out a key that its object has already
          'queues': [{'name': '', 'vhost': 'v'}] | it has no name
          'queues': [{'name': 'q', 'vhost': 'v', 'durable': false}] | inequivalent arg 'durable'
          'exchanges': [{'name': 'hash', 'vhost': 'v', 'type': 'topic'}] | inequivalent arg 'type'
          'bindings': [{'source': '', 'vhost': 'v', 'destination': 'q', 'destination_type': 'queue'}] | the default exchange
          'bindings': [{'source': 'hash', 'vhost': 'v', 'destination': '', 'destination_type': 'exchange'}] | the default exchange
          'queues': [{'name': 'n', 'vhost': 'v', 'type': 'quorum', 'durable': false}], 'bindings': [{'source': 'amq.topic', 'vhost': 'v', 'destination': 'n', 'destination_type': 'queue'}] | invalid property 'non-durable'
          """)
  void whatRabbitMqPassesOverIsNamedAndTheRestIsImported(String odd, String warning) {
    ImportPlan plan = check("{'vhosts': [{'name': 'w'}], " + odd + "}");

    assertThat(plan.changes()).singleElement().isInstanceOf(Change.PutVhost.class);
    assertThat(plan.warnings()).singleElement().asString().contains(warning);
  }

  @Test
  void aHashThatNoPasswordMatchesLeavesItsUserWithoutOne() {
    ImportPlan plan =
        check("{'users': [{'name': 'a', 'password_hash': 'secret00', 'administrator': true}]}");
    topology.apply(plan.changes());

    assertThat(topology.user("a").hasPassword()).isFalse();
    assertThat(topology.user("a").tags()).containsExactly("administrator");
    assertThat(plan.warnings())
        .singleElement()
        .asString()
        .contains("(name 'a'): the user gets no password")
        .doesNotContain("secret");
  }

  @Test
  void aQueueWithoutATypeTakesItsVhosts() {
    apply(
        """
        {'queues': [{'name': 'q', 'vhost': 'w'}],
         'vhosts': [{'name': 'w', 'metadata': {'default_queue_type': 'quorum'}}]}
        """);

    assertThat(topology.vhost("w").queue("q").definition().type()).isEqualTo(QueueType.QUORUM);
  }

  @Test
  void oneVhostsExportGoesIntoAnother() {
    apply("{'vhosts': [{'name': 'w'}]}");
    var export = new Document("v", Export.vhost(topology, topology.vhost("v")));

    topology.apply(
        Import.checkForVhost(topology, NodeRules.of(QueueType.CLASSIC), "w", List.of(export))
            .changes());

    assertThat(Export.vhost(topology, topology.vhost("w")).put("original_vhost_name", "v"))
        .isEqualTo(export.root());
    assertThat(topology.vhost("w").queue("q")).isNotNull();
  }

  private ImportPlan check(String json) {
    Document document = Document.parse("test.json", json.replace('\'', '"').getBytes(UTF_8));
    return Import.check(topology, NodeRules.of(QueueType.CLASSIC), List.of(document));
  }

  private void apply(String json) {
    topology.apply(check(json).changes());
  }
}
