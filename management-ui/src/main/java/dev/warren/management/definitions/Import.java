package dev.warren.management.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.contract.Contract;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Document;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.NodeRules;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.AmqpException;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks definitions files and makes an {@link ImportPlan} of them. It may be slow, since it hashes
 * passwords.
 */
public final class Import {
  static final String RESERVED_PREFIX = "amq.";

  private static final int MAX_QUOTED_LENGTH = 80;
  private static final int MAX_WARNINGS = 1000;

  private record Resource(String vhost, boolean isQueue, String name) {}

  /** Decides which entries are imported. */
  interface EntryFilter {
    /** Calling {@code apply} imports the entry. It gives false for one that it left out. */
    void offer(Section section, JsonNode entry, BooleanSupplier apply);
  }

  /** An entry that is sound in itself does not fit what exists. */
  private static final class Conflict extends RuntimeException {
    private static final long serialVersionUID = 1;

    Conflict(String error) {
      super(error, null, false, false);
    }
  }

  private final ImportDraft draft;
  private final NodeRules rules;
  private final @Nullable String onlyVhost;
  private final Set<Resource> leftOut = new HashSet<>();
  private final List<String> warnings = new ArrayList<>();
  private @Nullable EntryFilter entryFilter;
  private boolean skipsConflicts;
  private int warningCount;

  private Import(Topology live, NodeRules rules, @Nullable String onlyVhost) {
    this.draft = new ImportDraft(live, rules);
    this.rules = rules;
    this.onlyVhost = onlyVhost;
  }

  /**
   * The documents count as one, so an entry may refer to one in any other.
   *
   * @throws DefinitionException for the first entry that is wrong
   */
  public static ImportPlan check(Topology live, NodeRules rules, List<Document> documents) {
    return new Import(live, rules, null).plan(documents);
  }

  /** Checks an import into one existing virtual host, whichever the entries name. */
  public static ImportPlan checkForVhost(
      Topology live, NodeRules rules, String vhost, List<Document> documents) {
    Import into = new Import(live, rules, vhost);
    into.draft.requireVhost(vhost);
    return into.plan(documents);
  }

  /**
   * Checks the filtered entries at a node's start. Once the node has data, a conflict only warns.
   */
  static ImportPlan checkChosen(
      Topology live, NodeRules rules, List<Document> documents, EntryFilter entryFilter) {
    Import chosen = new Import(live, rules, null);
    chosen.entryFilter = entryFilter;
    chosen.skipsConflicts = live.isSeeded();
    return chosen.plan(documents);
  }

  private ImportPlan plan(List<Document> documents) {
    documents.forEach(document -> document.warnings().forEach(this::warn));
    documents.forEach(this::warnOfUnreadLists);
    sections().forEach(section -> documents.forEach(document -> read(section, document)));
    if (warningCount > MAX_WARNINGS) {
      warnings.add("There are " + (warningCount - MAX_WARNINGS) + " more warnings");
    }
    return draft.plan(List.copyOf(warnings));
  }

  private void warn(String warning) {
    if (++warningCount <= MAX_WARNINGS) {
      warnings.add(warning);
    }
  }

  private Stream<Section> sections() {
    return Arrays.stream(Section.values()).filter(section -> onlyVhost == null || section.inVhost);
  }

  private void warnOfUnreadLists(Document document) {
    Set<String> read = sections().map(Section::key).collect(Collectors.toSet());
    for (var field : document.root().properties()) {
      if (field.getValue().isArray()
          && !field.getValue().isEmpty()
          && !read.contains(field.getKey())) {
        warn(document + ": the list " + quote(field.getKey()) + " is not imported");
      }
    }
  }

  private void read(Section section, Document document) {
    if (!document.root().hasNonNull(section.key())) {
      return;
    }
    JsonNode list = document.root().get(section.key());
    if (!list.isArray()) {
      throw new DefinitionException(document + ": '" + section.key() + "' must be a list");
    }
    for (int i = 0; i < list.size(); i++) {
      int index = i;
      JsonNode entry = list.get(i);
      Supplier<String> place =
          () -> "%s: %s[%d]%s".formatted(document, section.key(), index, label(entry));
      try {
        if (!entry.isObject()) {
          warn("Left out " + place.get() + ": it is not a JSON object");
        } else if (entryFilter == null) {
          apply(section, entry, place);
        } else {
          entryFilter.offer(section, entry, () -> apply(section, entry, place));
        }
      } catch (DefinitionException | AmqpException | Conflict e) {
        throw new DefinitionException(place.get() + ": " + error(e));
      }
    }
  }

  private boolean apply(Section section, JsonNode entry, Supplier<String> place) {
    try {
      read(section, Fields.of(entry), oddity -> warn(place.get() + ": " + oddity));
      return true;
    } catch (Conflict | PassedOver e) {
      if (e instanceof Conflict && !skipsConflicts) {
        throw e;
      }
      warn("Left out " + place.get() + ": " + error(e));
      return false;
    }
  }

  private static String error(RuntimeException e) {
    return e instanceof AmqpException refusal ? refusal.detail() : String.valueOf(e.getMessage());
  }

  /** Gives the draft what has been read. Whatever it refuses is a conflict. */
  private static <T> void addToDraft(T read, Consumer<T> toDraft) {
    try {
      toDraft.accept(read);
    } catch (DefinitionException | AmqpException e) {
      throw new Conflict(error(e));
    }
  }

  private VhostDefinition requireVhost(String name) {
    addToDraft(name, draft::requireVhost);
    return draft.requireVhost(name);
  }

  private void read(Section section, Fields entry, Consumer<String> onOddity) {
    switch (section) {
      case USERS ->
          draft.put(
              UserJson.read(
                  name(entry),
                  entry,
                  draft.user(name(entry)),
                  rules,
                  fault ->
                      onOddity.accept("the user gets no password, since " + fault.getMessage())));
      case VHOSTS ->
          addToDraft(VhostJson.read(name(entry), entry, draft.vhost(name(entry))), draft::put);
      case PERMISSIONS ->
          addToDraft(PermissionJson.read(vhost(entry), entry.text("user"), entry), draft::put);
      case TOPIC_PERMISSIONS ->
          addToDraft(PermissionJson.readTopic(vhost(entry), entry.text("user"), entry), draft::put);
      case GLOBAL_PARAMETERS -> {
        if (!ParameterJson.LOCAL.contains(name(entry))) {
          draft.put(ParameterJson.readGlobal(name(entry), entry));
        }
      }
      case PARAMETERS -> parameter(vhost(entry), entry);
      case POLICIES ->
          addToDraft(PolicyJson.read(vhost(entry), false, name(entry), entry), draft::put);
      case EXCHANGES -> exchange(new Resource(vhost(entry), false, name(entry)), entry);
      case QUEUES -> queue(new Resource(vhost(entry), true, name(entry)), entry);
      case BINDINGS -> binding(vhost(entry), entry);
    }
  }

  private void parameter(String vhost, Fields entry) {
    String component = entry.text("component");
    entry.required("value");
    switch (component) {
      case ParameterJson.VHOST_LIMITS ->
          draft.put(VhostJson.readLimits(requireVhost(vhost), entry.object("value")));
      case ParameterJson.OPERATOR_POLICY ->
          addToDraft(PolicyJson.read(vhost, true, name(entry), entry.object("value")), draft::put);
      case Contract.COMPONENT -> {
        boolean forced = entry.flag(ContractRevision.FORCE, false);
        addToDraft(
            ParameterJson.read(vhost, component, name(entry), entry),
            contract -> draft.putContract(contract, forced));
      }
      default -> addToDraft(ParameterJson.read(vhost, component, name(entry), entry), draft::put);
    }
  }

  private void exchange(Resource exchange, Fields entry) {
    if (!VirtualHost.isBuiltIn(exchange.name) && !leavesOut(exchange, entry)) {
      addToDraft(TopologyJson.readExchange(exchange.vhost, exchange.name, entry), draft::add);
    }
  }

  private void queue(Resource queue, Fields entry) {
    if (!leavesOut(queue, entry)) {
      QueueDefinition current = draft.queue(queue.vhost, queue.name);
      QueueType ofVhost = requireVhost(queue.vhost).defaultQueueType();
      // A default that has changed since does not make an existing queue a different one.
      QueueType type =
          current != null
              ? current.type()
              : Objects.requireNonNullElse(ofVhost, rules.defaultQueueType());
      try {
        addToDraft(TopologyJson.readQueue(queue.vhost, queue.name, entry, type), draft::add);
      } catch (PassedOver e) {
        if (current != null) {
          throw e;
        }
        leftOut.add(queue);
        throw new PassedOver(e.getMessage() + ". Its bindings are left out too");
      }
    }
  }

  private boolean leavesOut(Resource end, Fields entry) {
    String why;
    if (end.name.startsWith(RESERVED_PREFIX)) {
      why = "names that begin with 'amq.' are reserved";
    } else if (end.name.isEmpty()) {
      why = "it has no name";
    } else if ("federation"
        .equals(entry.object("arguments").toTable().text("x-internal-purpose"))) {
      why = "it belongs to a federation link, which makes its own";
    } else if ("shovel".equals(entry.object("arguments").toTable().text("x-internal-purpose"))) {
      why = "it belongs to a shovel, which makes its own";
    } else {
      return false;
    }
    leftOut.add(end);
    warn(
        "Left out %s %s in vhost %s, and its bindings: %s"
            .formatted(end.isQueue ? "queue" : "exchange", quote(end.name), quote(end.vhost), why));
    return true;
  }

  private void binding(String vhost, Fields entry) {
    String type = entry.text("destination_type");
    if (!type.equals("queue") && !type.equals("exchange")) {
      throw Fields.mustBe("destination_type", "queue or exchange");
    }
    Resource from = new Resource(vhost, false, entry.text("source"));
    Resource to = new Resource(vhost, type.equals("queue"), entry.text("destination"));
    if (from.name.isEmpty() || (to.name.isEmpty() && !to.isQueue)) {
      throw new PassedOver("the default exchange needs no bindings, and takes none");
    } else if (!leftOut.contains(from) && !leftOut.contains(to)) {
      addToDraft(
          TopologyJson.readBinding(vhost, from.name, to.name, to.isQueue, entry), draft::add);
    }
  }

  private String vhost(Fields entry) {
    return onlyVhost != null ? onlyVhost : entry.text("vhost");
  }

  private static String name(Fields entry) {
    return entry.text("name");
  }

  private static String label(JsonNode entry) {
    String names =
        Stream.of("name", "user", "source", "destination", "vhost")
            .filter(key -> entry.path(key).isTextual())
            .map(key -> key + " " + quote(entry.get(key).textValue()))
            .collect(Collectors.joining(", "));
    return names.isEmpty() ? "" : " (" + names + ")";
  }

  private static String quote(String name) {
    boolean fits = name.length() <= MAX_QUOTED_LENGTH;
    return "'" + (fits ? name : name.substring(0, MAX_QUOTED_LENGTH) + "...") + "'";
  }
}
