package dev.warren.management.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page of a list, counting from 1. */
public record Page(int number, int size) {
  private static final int DEFAULT_SIZE = 100;
  private static final int MAX_SIZE = 500;

  /** As the query's {@code page} and {@code page_size} ask; null if it asks for no page. */
  public static @Nullable Page of(Request request) {
    if (request.query("page") == null) {
      return null;
    }
    Page page = new Page(parse(request, "page", 1), parse(request, "page_size", DEFAULT_SIZE));
    if (page.number < 1 || page.size < 1 || page.size > MAX_SIZE) {
      throw new HttpError(
          400,
          "invalid_pagination_parameters",
          "Invalid pagination parameters: page number %d, page size %d"
              .formatted(page.number, page.size));
    }
    return page;
  }

  private static int parse(Request request, String name, int fallback) {
    String text = request.query(name);
    try {
      return text == null ? fallback : Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw HttpError.badRequest("'" + name + "' must be a whole number");
    }
  }

  /** How many items this page and those before it can hold. */
  public long end() {
    return (long) number * size;
  }

  public <T> List<T> cut(List<T> items) {
    if (number > 1 && end() - size >= items.size()) {
      throw new HttpError(
          400,
          "page_out_of_range",
          "Page out of range, page: %d page size: %d, len: %d"
              .formatted(number, size, items.size()));
    }
    return items.subList((int) (end() - size), (int) Math.min(items.size(), end()));
  }

  public ObjectNode envelope(ArrayNode shown, int filtered, int total) {
    return Json.object()
        .put("filtered_count", filtered)
        .put("item_count", shown.size())
        .put("page", number)
        .put("page_count", (filtered + size - 1) / size)
        .put("page_size", size)
        .put("total_count", total)
        .set("items", shown);
  }
}
