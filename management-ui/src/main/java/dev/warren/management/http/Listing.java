package dev.warren.management.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.NamePattern;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers with a list, on a worker, as the query asks: {@code sort}, {@code sort_reverse}, {@code
 * columns} and, with {@code page}, also {@code page_size}, {@code name} and {@code use_regex}.
 */
public final class Listing {

  /** An item of a list that may be long. Its JSON is made when it is needed, and not kept. */
  public record Row(String vhost, String name, Supplier<? extends JsonNode> json) {}

  private Listing() {}

  /** As {@link #of(Request, Collection)}, for rows whose JSON is made on demand. */
  public static Response ofRows(Request request, List<Row> rows) {
    List<List<String>> sortedBy = fields(request.query("sort"));
    IdentityHashMap<JsonNode, Row> byKey = new IdentityHashMap<>();
    for (Row row : rows) {
      ObjectNode key =
          sortedBy.isEmpty() ? Json.object() : (ObjectNode) only(sortedBy, row.json.get());
      byKey.put(key.put("vhost", row.vhost).put("name", row.name), row);
    }
    return answer(
        request,
        byKey.keySet(),
        key -> Objects.requireNonNull(byKey.get(key)).json.get(),
        "vhost",
        "name");
  }

  /** Sorted by {@code vhost} and {@code name} unless the query says otherwise. */
  public static Response of(Request request, Collection<? extends JsonNode> items) {
    return of(request, items, "vhost", "name");
  }

  /** Sorted by these fields unless the query says otherwise. Equal items keep their order. */
  public static Response of(
      Request request, Collection<? extends JsonNode> items, String... order) {
    return answer(request, items, item -> item, order);
  }

  private static Response answer(
      Request request,
      Collection<? extends JsonNode> items,
      UnaryOperator<JsonNode> whole,
      String... order) {
    List<JsonNode> list = new ArrayList<>(items);
    Page page = Page.of(request);
    if (page != null) {
      list.removeIf(nameFilter(request).negate());
    }
    sort(request, list, order);
    return Response.json(
        page == null
            ? columns(request, list, whole)
            : page.envelope(columns(request, page.cut(list), whole), list.size(), items.size()));
  }

  /** One object, cut down to the query's {@code columns}. */
  public static Response one(Request request, JsonNode item) {
    return Response.json(columns(request, List.of(item), same -> same).get(0));
  }

  private static Predicate<JsonNode> nameFilter(Request request) {
    String name = Objects.requireNonNullElse(request.query("name"), "");
    if (!"true".equals(request.query("use_regex"))) {
      String part = name.toLowerCase(Locale.ROOT);
      return item -> names(item).anyMatch(own -> own.toLowerCase(Locale.ROOT).contains(part));
    }
    NamePattern pattern = pattern("name", "(?i)" + name);
    return item -> names(item).anyMatch(pattern::matches);
  }

  /** Compiles the regular expression that a request gives in this field, or answers 400. */
  public static NamePattern pattern(String field, String regex) {
    try {
      NamePattern.check(regex);
      return new NamePattern(regex);
    } catch (PatternSyntaxException e) {
      throw HttpError.badRequest(
          "'" + field + "' must be a regular expression: " + e.getDescription());
    }
  }

  /** People know a connection by the name that its client gave it. */
  private static Stream<String> names(JsonNode item) {
    return Stream.of(item.path("name"), item.path("user_provided_name"))
        .filter(JsonNode::isTextual)
        .map(JsonNode::textValue);
  }

  private static void sort(Request request, List<JsonNode> list, String[] byDefault) {
    List<List<String>> fields = fields(request.query("sort"));
    Stream.of(byDefault).map(List::of).forEach(fields::add);
    Comparator<JsonNode> order = Comparator.comparingInt(item -> 0);
    for (List<String> field : fields) {
      order = order.thenComparing(item -> at(item, field), Listing::compare);
    }
    list.sort(order);
    if (request.flag("sort_reverse")) {
      Collections.reverse(list);
    }
  }

  /** What is absent comes first, then numbers, then texts. */
  private static int compare(JsonNode a, JsonNode b) {
    int byKind = Integer.compare(rank(a), rank(b));
    if (byKind != 0) {
      return byKind;
    }
    return a.isNumber()
        ? Double.compare(a.doubleValue(), b.doubleValue())
        : a.asText().compareTo(b.asText());
  }

  private static int rank(JsonNode value) {
    return value.isMissingNode() || value.isNull() ? 0 : value.isNumber() ? 1 : 2;
  }

  private static ArrayNode columns(
      Request request, List<JsonNode> items, UnaryOperator<JsonNode> whole) {
    List<List<String>> fields = fields(request.query("columns"));
    ArrayNode shown = Json.array(List.of());
    for (JsonNode item : items) {
      JsonNode json = fields.isEmpty() ? whole.apply(item) : only(fields, whole.apply(item));
      shown.addRawValue(Json.raw(Json.bytes(json)));
    }
    return shown;
  }

  private static JsonNode only(List<List<String>> fields, JsonNode item) {
    if (fields.contains(List.<String>of()) || !item.isContainerNode()) {
      return item;
    } else if (item.isArray()) {
      return Json.array(item.valueStream().map(element -> only(fields, element)).toList());
    }
    ObjectNode kept = Json.object();
    for (List<String> field : fields) {
      String key = field.get(0);
      if (item.has(key) && !kept.has(key)) {
        List<List<String>> below =
            fields.stream()
                .filter(other -> other.get(0).equals(key))
                .map(other -> other.subList(1, other.size()))
                .toList();
        kept.set(key, only(below, item.get(key)));
      }
    }
    return kept;
  }

  /** Reads {@code name,message_stats.publish}. */
  private static List<List<String>> fields(@Nullable String list) {
    return Stream.of(Objects.requireNonNullElse(list, "").split(",", -1))
        .filter(field -> !field.isEmpty())
        .map(field -> List.of(field.split("\\.", -1)))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static JsonNode at(JsonNode item, List<String> field) {
    JsonNode value = item;
    for (String key : field) {
      value = value.path(key);
    }
    return value;
  }
}
