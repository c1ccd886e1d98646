package dev.warren.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An encoded path below {@code /api/}, with its query. */
public record ApiPath(String path, String query) {
  /** Leaves out segments that are null, such as a vhost that nobody chose. */
  public static ApiPath of(@Nullable String... segments) {
    StringBuilder path = new StringBuilder();
    for (String segment : segments) {
      if (segment == null) {
        continue;
      } else if (segment.matches("\\.{0,2}")) {
        // The server would normalize these away, and act on another path.
        throw new CommandFailure(
            CommandFailure.Kind.USAGE, "'" + segment + "' cannot be a name in a URL");
      }
      path.append(path.isEmpty() ? "" : "/").append(encode(segment));
    }
    return new ApiPath(path.toString(), "");
  }

  /** Adds a query parameter, unless its value is null. */
  public ApiPath with(String name, @Nullable Object value) {
    if (value == null) {
      return this;
    }
    return new ApiPath(
        path, query + (query.isEmpty() ? "?" : "&") + name + "=" + encode(value.toString()));
  }

  /** Returns the segments as an operator typed them. */
  String readable() {
    return Arrays.stream(path.split("/"))
        .map(segment -> URLDecoder.decode(segment, UTF_8))
        .collect(joining(" "));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
