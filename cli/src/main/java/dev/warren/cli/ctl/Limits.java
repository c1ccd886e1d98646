package dev.warren.cli.ctl;

import static dev.warren.cli.ctl.Call.quoted;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Sets, clears and lists the limits of one user or virtual host, which the API changes one at a
 * time.
 *
 * @param kind {@code user} or {@code vhost}
 */
record Limits(Call call, String kind, String owner) {
  void set(String definition) {
    Json.parseObject("the definition", definition)
        .forEachEntry(
            (name, value) -> call.api().put(path(name), Json.object().set("value", value)));
  }

  void clear(Predicate<String> which) {
    current()
        .propertyStream()
        .map(Map.Entry::getKey)
        .filter(which)
        .forEach(name -> call.api().delete(path(name)));
  }

  void list() {
    if (call.global) {
      call.announce("Listing limits for all " + kind + "s");
      call.output.rows(
          call.api().get(ApiPath.of(kind + "-limits")),
          Fields.plain(kind).with("limits", row -> TextNode.valueOf(row.path("value").toString())),
          List.of(kind, "limits"));
    } else {
      call.announce("Listing limits for " + kind + " " + quoted(owner));
      JsonNode limits = current();
      // rabbitmqctl prints an empty line for a virtual host without limits, but {} for a user.
      call.output.result(
          List.of(limits.isEmpty() && kind.equals("vhost") ? "" : limits.toString()), limits);
    }
  }

  private JsonNode current() {
    JsonNode limits = call.api().get(path(null)).at("/0/value");
    return limits.isObject() ? limits : Json.object();
  }

  private ApiPath path(@Nullable String limit) {
    return ApiPath.of(kind + "-limits", owner, limit);
  }
}
