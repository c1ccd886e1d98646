package dev.warren.management.audit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Page;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.live.MissingParts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Lists and searches the audit entries of all nodes, newest first. */
final class AuditRoute {
  private static final int UNPAGED_ENTRIES = 500;
  private static final int MAX_PAGED_ENTRIES = 10_000;
  private static final List<String> SEARCHED =
      List.of("user", "address", "node", "action", "vhost", "target", "outcome");

  /** Keeps the newest entries that match, and counts all. */
  private static final class Search {
    final List<JsonNode> kept = new ArrayList<>();
    final String text;
    final long wanted;
    int total;
    int found;

    Search(String text, long wanted) {
      this.text = text.toLowerCase(Locale.ROOT);
      this.wanted = wanted;
    }

    List<JsonNode> newestIn(AuditStore store) throws IOException {
      store.read(this::consider);
      dropOldest();
      Collections.reverse(kept);
      return kept;
    }

    private void consider(JsonNode entry) {
      total++;
      if (SEARCHED.stream()
          .anyMatch(key -> entry.path(key).asText("").toLowerCase(Locale.ROOT).contains(text))) {
        found++;
        kept.add(entry);
        if (kept.size() > wanted + MAX_PAGED_ENTRIES) {
          dropOldest();
        }
      }
    }

    private void dropOldest() {
      kept.sort(Comparator.comparingLong(entry -> entry.path("time").asLong()));
      kept.subList(0, (int) Math.max(0, kept.size() - wanted)).clear();
    }
  }

  private AuditRoute() {}

  static Response list(Request request, AuditReplica replica) {
    Page asked = Page.of(request);
    Page page = asked == null ? new Page(1, UNPAGED_ENTRIES) : asked;
    if (page.end() > MAX_PAGED_ENTRIES) {
      throw HttpError.badRequest(
          "pages end at entry " + MAX_PAGED_ENTRIES + "; search with 'name' for older ones");
    }
    List<String> answered = new ArrayList<>(replica.fetchFromAll().join());
    answered.add(request.broker().nodes().self());
    MissingParts missing = MissingParts.of(request.broker().nodes(), answered, 0);
    missing.mark(request);
    Search search = new Search(Objects.requireNonNullElse(request.query("name"), ""), page.end());
    ArrayNode shown = Json.array(page.cut(replica.run(search::newestIn).join()));
    return Response.json(
        asked == null
            ? shown
            : page.envelope(shown, search.found, search.total)
                .set("missing_nodes", Json.texts(missing.nodes())));
  }
}
