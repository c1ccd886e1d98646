package dev.warren.management.definitions;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.json.Document;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.NodeRules;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Imports the definitions that a node reads at every start. Only entries that are new or changed
 * since the last start are applied, so the files do not undo what was done in between.
 */
public final class StartImport {
  private static final int ENTRY_DIGEST_BYTES = 12;
  private static final ObjectWriter SORTED =
      Document.JSON.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);

  /** A user, vhost, exchange or queue. The first two have an empty vhost. */
  private record Name(Section section, String vhost, String name) {}

  private final Topology live;
  private final boolean filesUnchanged;
  private final boolean recording;
  private final Set<String> known = new HashSet<>();
  private final List<String> applied = new ArrayList<>();
  private final List<String> fresh = new ArrayList<>();
  private final Set<Name> created = new HashSet<>();
  private final Set<List<String>> replaced = new HashSet<>();

  private StartImport(Topology live, boolean filesUnchanged, boolean recording) {
    this.live = live;
    this.filesUnchanged = filesUnchanged;
    this.recording = recording;
  }

  /**
   * As {@link Import#check}. Once a node has definitions, an entry that conflicts with them is left
   * out with a warning. The plan has no changes if there is nothing to do.
   *
   * @param files the bytes that the documents were read from
   */
  public static ImportPlan check(
      Topology live,
      NodeRules rules,
      String node,
      Collection<byte[]> files,
      List<Document> documents) {
    String digest = HexFormat.of().formatHex(sha256(files));
    List<ImportRecord> records = ImportRecord.all(live);
    ImportRecord own =
        records.stream()
            .filter(r -> r.node().equals(node))
            .findAny()
            .orElse(ImportRecord.none(node));
    long latest = records.stream().mapToLong(ImportRecord::serial).max().orElse(0);
    // Format version 1 kept only this digest.
    Parameter legacy = live.parameter(Parameter.GLOBAL, "", ParameterJson.IMPORTED_DIGEST);
    boolean seenHere = own.files().equals(digest);
    boolean seenByLegacy =
        records.isEmpty() && legacy != null && legacy.json().equals('"' + digest + '"');

    StartImport start = new StartImport(live, seenHere || seenByLegacy, !seenHere);
    start.known.addAll(own.entries());
    // Another node may have had these files first, and may have gone on to newer ones since.
    for (ImportRecord other : records) {
      other.appliedAfter(own.serial()).forEach(start.known::add);
      if (other.history().containsValue(latest)) {
        start.known.addAll(other.entries());
      }
    }
    ImportPlan plan = Import.checkChosen(live, rules, documents, start::offer);
    if (seenHere) {
      return plan;
    }
    long serial = start.fresh.isEmpty() ? latest : latest + 1;
    ImportRecord record = own.next(serial, digest, start.applied, start.fresh);
    return plan.and(new Change.PutParameter(record.toParameter()))
        .and(new Change.RemoveParameter(Parameter.GLOBAL, "", ParameterJson.IMPORTED_DIGEST));
  }

  private void offer(Section section, JsonNode entry, BooleanSupplier apply) {
    // Digests are slow where there are passwords, so a start with the same files makes none.
    String digest = recording ? digest(section, entry) : "";
    boolean isNew = !filesUnchanged && !known.contains(digest);
    Name name = new Name(section, text(entry, "vhost"), text(entry, "name"));
    boolean missing = isMissing(name);
    boolean wanted =
        isNew || (missing && isTransient(section, entry)) || belongsToCreated(section, entry);
    // Of two entries for one thing the later counts, also when only the earlier has changed.
    List<String> subject = subject(section, entry);
    wanted |= section != Section.BINDINGS && replaced.contains(subject);
    boolean done = wanted && apply.getAsBoolean();
    if (done) {
      replaced.add(subject);
      if (missing) {
        created.add(name);
      }
    }
    if (recording && (done || !isNew)) {
      applied.add(digest);
      if (isNew) {
        fresh.add(digest);
      }
    }
  }

  private boolean isMissing(Name name) {
    VirtualHost vhost = live.vhost(name.vhost);
    return switch (name.section) {
      case USERS -> live.user(name.name) == null;
      case VHOSTS -> live.vhost(name.name) == null;
      case EXCHANGES -> vhost == null || vhost.exchange(name.name) == null;
      case QUEUES -> vhost == null || vhost.queue(name.name) == null;
      default -> false;
    };
  }

  /** What is not durable is gone after a restart, without anyone having deleted it. */
  private boolean isTransient(Section section, JsonNode entry) {
    return section.inVhost
        && live.vhost(text(entry, "vhost")) != null
        && !Fields.of(entry).flag("durable", true);
  }

  /** What this import creates gets its permissions, bindings and contents, changed or not. */
  private boolean belongsToCreated(Section section, JsonNode entry) {
    String vhost = text(entry, "vhost");
    Section destination =
        text(entry, "destination_type").equals("queue") ? Section.QUEUES : Section.EXCHANGES;
    return created.contains(new Name(Section.VHOSTS, "", vhost))
        || created.contains(new Name(Section.USERS, "", text(entry, "user")))
        || (section == Section.BINDINGS
            && (created.contains(new Name(Section.EXCHANGES, vhost, text(entry, "source")))
                || created.contains(new Name(destination, vhost, text(entry, "destination")))));
  }

  private static List<String> subject(Section section, JsonNode entry) {
    Stream<String> names =
        Stream.of("vhost", "component", "name", "user", "exchange").map(key -> text(entry, key));
    return Stream.concat(Stream.of(section.key()), names).toList();
  }

  private static String text(JsonNode entry, String key) {
    return entry.path(key).asText("");
  }

  private static String digest(Section section, JsonNode entry) {
    String password = section == Section.USERS ? text(entry, "password") : "";
    if (password.isEmpty()) {
      return digest(section.key() + sorted(entry));
    }
    // A quick digest of a password would undo the slow hash that is stored beside it.
    String rest = sorted(entry.<ObjectNode>deepCopy().without("password"));
    return digest(
        PasswordHash.repeatable(password, sha256(List.of(rest.getBytes(UTF_8)))).base64());
  }

  private static String digest(String text) {
    byte[] hash = sha256(List.of(text.getBytes(UTF_8)));
    return Base64.getEncoder().encodeToString(Arrays.copyOf(hash, ENTRY_DIGEST_BYTES));
  }

  private static String sorted(JsonNode entry) {
    try {
      return SORTED.writeValueAsString(entry);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("JSON that was read can be written", e);
    }
  }

  private static byte[] sha256(Collection<byte[]> parts) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      parts.forEach(digest::update);
      return digest.digest();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
