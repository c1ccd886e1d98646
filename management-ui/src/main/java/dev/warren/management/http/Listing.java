package dev.warren.management.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.warren.broker.access.NamePattern;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers with a list, on a worker, as the query asks: {@code sort}, {@code sort_reverse}, {@code
 * columns} and, with {@code page}, also {@code page_size}, {@code name} and {@code use_regex}.
 */
public final class Listing {

  /**
   * An item of a list that may be long. Its JSON is made when it is needed, and not kept.
   *
   * @param brief gives some of its fields more quickly, for a sort that needs no others
   */
  public record Row(
      String vhost,
      String name,
      Supplier<? extends JsonNode> brief,
      Supplier<? extends JsonNode> json) {
    public Row(String vhost, String name, Supplier<? extends JsonNode> json) {
      this(vhost, name, Json::object, json);
    }

    private JsonNode jsonWith(List<List<String>> fields) {
      JsonNode some = fields.isEmpty() ? MissingNode.getInstance() : brief.get();
      for (List<String> field : fields) {
        if (!some.has(field.get(0))) {
          return json.get();
        }
      }
      return some;
    }
  }

  /** An item with the values that it is sorted by, which are looked up only once. */
  private record Keyed<T>(T item, List<JsonNode> keys) {}

  private Listing() {}

  /** As {@link #of(Request, Collection)}, for rows whose JSON is made on demand. */
  public static Response ofRows(Request request, List<Row> rows) {
    List<List<String>> sortedBy = fields(request.query("sort"));
    return answer(
        request,
        rows,
        row -> Stream.of(row.name),
        row -> {
          List<JsonNode> keys = values(row.jsonWith(sortedBy), sortedBy);
          keys.add(TextNode.valueOf(row.vhost));
          keys.add(TextNode.valueOf(row.name));
          return keys;
        },
        row -> row.json.get());
  }

  /** Sorted by {@code vhost} and {@code name} unless the query says otherwise. */
  public static Response of(Request request, Collection<? extends JsonNode> items) {
    return of(request, items, "vhost", "name");
  }

  /** Sorted by these fields unless the query says otherwise. Equal items keep their order. */
  public static Response of(
      Request request, Collection<? extends JsonNode> items, String... order) {
    List<List<String>> sortedBy = fields(request.query("sort"));
    Stream.of(order).map(List::of).forEach(sortedBy::add);
    return answer(request, items, Listing::names, item -> values(item, sortedBy), item -> item);
  }

  private static <T> Response answer(
      Request request,
      Collection<T> items,
      Function<T, Stream<String>> names,
      Function<T, List<JsonNode>> sortKeys,
      Function<T, JsonNode> json) {
    Page page = Page.of(request);
    Predicate<String> wanted = page == null ? null : nameFilter(request);
    List<Keyed<T>> list = new ArrayList<>();
    for (T item : items) {
      if (wanted == null || names.apply(item).anyMatch(wanted)) {
        list.add(new Keyed<>(item, sortKeys.apply(item)));
      }
    }
    list.sort((a, b) -> compare(a.keys, b.keys));
    if (request.flag("sort_reverse")) {
      Collections.reverse(list);
    }
    ArrayNode shown =
        columns(request, page == null ? list : page.cut(list), keyed -> json.apply(keyed.item));
    return Response.json(page == null ? shown : page.envelope(shown, list.size(), items.size()));
  }

  /** One object, cut down to the query's {@code columns}. */
  public static Response one(Request request, JsonNode item) {
    return Response.json(columns(request, List.of(item), same -> same).get(0));
  }

  /** Returns null if the query takes any name. */
  private static @Nullable Predicate<String> nameFilter(Request request) {
    String name = Objects.requireNonNullElse(request.query("name"), "");
    if (name.isEmpty()) {
      return null;
    } else if (!"true".equals(request.query("use_regex"))) {
      String part = name.toLowerCase(Locale.ROOT);
      return own -> own.toLowerCase(Locale.ROOT).contains(part);
    }
    return pattern("name", "(?i)" + name)::matches;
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

  private static List<JsonNode> values(JsonNode item, List<List<String>> fields) {
    List<JsonNode> values = new ArrayList<>(fields.size() + 2);
    fields.forEach(field -> values.add(at(item, field)));
    return values;
  }

  private static int compare(List<JsonNode> a, List<JsonNode> b) {
    int order = 0;
    for (int i = 0; order == 0 && i < a.size(); i++) {
      order = compare(a.get(i), b.get(i));
    }
    return order;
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

  private static <T> ArrayNode columns(
      Request request, List<T> items, Function<T, JsonNode> whole) {
    List<List<String>> fields = fields(request.query("columns"));
    ArrayNode shown = Json.array(List.of());
    for (T item : items) {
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
