package dev.warren.management.erasure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.erasure.ErasureService;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.management.http.Json;
import dev.warren.queues.state.Erasure;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Writes an erasure's receipt, and reads the erasure back from one. It never has the key. */
public final class ErasureJson {
  private ErasureJson() {}

  static ObjectNode receipt(
      ErasureRecord record, String site, List<ErasureService.Outstanding> outstanding) {
    Erasure erasure = record.erasure();
    ObjectNode json =
        Json.object()
            .put("id", erasure.name())
            .put("vhost", erasure.vhost())
            .put("header", erasure.header())
            .put("key_hash", HexFormat.of().toHexDigits(erasure.keyHash()))
            .put("state", record.isDone() ? "done" : "running")
            .put("dry_run", erasure.dryRun())
            .put("user", erasure.origin() == null ? record.user() : null)
            .put("origin", erasure.origin())
            .put("cutoff", erasure.cutoffMs())
            .put("finished_at", record.isDone() ? Long.valueOf(record.finishedMs()) : null);
    json.set("exchanges", Json.texts(erasure.exchanges()));
    List<ObjectNode> sites = new ArrayList<>();
    boolean doneHere = outstanding.stream().allMatch(ErasureService.Outstanding::isOfAPeer);
    sites.add(site(site, doneHere ? "done" : "running", record.counts()));
    record.parts().stream()
        .filter(part -> part.place().equals(ErasureRecord.SITE))
        .forEach(
            part -> sites.add(site(part.by(), part.refused() ? "refused" : "done", part.counts())));
    outstanding.stream()
        .filter(ErasureService.Outstanding::isOfAPeer)
        .forEach(peer -> sites.add(site(peer.by(), "running", List.of())));
    json.put("messages", sites.stream().mapToLong(each -> each.path("messages").asLong()).sum());
    json.set("sites", Json.array(sites));
    json.set(
        "outstanding",
        Json.array(outstanding.stream().map(each -> outstanding(site, each)).toList()));
    return json;
  }

  private static ObjectNode site(String name, String state, List<ErasureRecord.Count> counts) {
    List<ObjectNode> queues = new ArrayList<>();
    long messages = 0;
    long trail = 0;
    for (ErasureRecord.Count count : counts) {
      if (count.kind().equals(ErasureRecord.Count.TRAIL)) {
        trail += count.messages();
      } else {
        messages += count.messages();
        queues.add(
            Json.object()
                .put("queue", count.name())
                .put("kind", count.kind())
                .put("messages", count.messages()));
      }
    }
    return Json.object()
        .put("site", name)
        .put("state", state)
        .put("messages", messages)
        .put("trail_entries", trail)
        .set("queues", Json.array(queues));
  }

  private static ObjectNode outstanding(String site, ErasureService.Outstanding part) {
    return part.isOfAPeer()
        ? Json.object()
            .put("site", part.by())
            .putNull("node")
            .put("reason", "it has not reported yet. If it is away, it erases when it returns")
        : Json.object().put("site", site).put("node", part.by()).put("reason", reasonOf(part));
  }

  private static String reasonOf(ErasureService.Outstanding part) {
    if (part.away()) {
      return "it is away, and erases when it returns";
    }
    return switch (part.place()) {
      case ErasureRecord.QUEUES -> "its queues are being searched";
      case ErasureRecord.FILES -> "its files are being scrubbed";
      case ErasureRecord.SET_ASIDE ->
          "any cluster.damaged-* directory that it has is being rewritten";
      default -> "it waits for the " + part.place();
    };
  }

  /** Returns the erasure of a receipt, so that it can be applied again to restored data. */
  public static Erasure read(JsonNode receipt) {
    Fields fields = Fields.of(receipt);
    return new Erasure(
        hex(fields, "id"),
        fields.text("vhost"),
        fields.shortText("header"),
        hex(fields, "key_hash"),
        fields.number("cutoff", 0),
        receipt.path("origin").textValue(),
        receipt.path("exchanges").valueStream().map(JsonNode::asText).toList(),
        fields.flag("dry_run", false));
  }

  private static long hex(Fields fields, String key) {
    if (!isId(fields.text(key))) {
      throw Fields.mustBe(key, "16 hexadecimal digits");
    }
    return HexFormat.fromHexDigitsToLong(fields.text(key));
  }

  static boolean isId(String text) {
    return text.matches("[0-9a-fA-F]{16}");
  }
}
