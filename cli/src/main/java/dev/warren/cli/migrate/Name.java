package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.stream.Collectors;

/** The name of a queue, exchange or link, with its virtual host. */
record Name(String vhost, String name) {
  private static final int MAX_LISTED = 5;

  static Name of(JsonNode row) {
    return new Name(row.path("vhost").asText(), row.path("name").asText());
  }

  /** Names the first few, and counts the rest. */
  static String some(Collection<?> things) {
    String first =
        things.stream().limit(MAX_LISTED).map(Object::toString).collect(Collectors.joining(", "));
    return things.size() > MAX_LISTED
        ? first + " and " + (things.size() - MAX_LISTED) + " more"
        : first;
  }

  static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  @Override
  public String toString() {
    return "'" + name + "'" + (vhost.equals("/") ? "" : " in " + vhost);
  }
}
