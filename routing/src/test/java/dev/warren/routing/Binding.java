package dev.warren.routing;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import java.util.ArrayList;
import java.util.List;

/** A binding that matches messages in the most obvious way, as a model for the routers. */
record Binding(String key, FieldTable arguments, Queue queue) {
  void addTo(Router<Queue> router) {
    router.check(key, arguments);
    router.bind(key, arguments, queue);
  }

  void removeFrom(Router<Queue> router) {
    router.unbind(key, arguments, queue);
  }

  boolean matches(ExchangeType type, String routingKey, FieldTable headers) {
    return switch (type) {
      case DIRECT -> key.equals(routingKey);
      case FANOUT, RECENT_HISTORY -> true;
      case TOPIC -> wordsMatch(words(key), words(routingKey));
      case HEADERS -> headersMatch(headers);
      case CONSISTENT_HASH, FEDERATION_UPSTREAM, RANDOM, LOCAL_RANDOM, MODULUS_HASH ->
          throw new IllegalArgumentException("one binding does not decide");
    };
  }

  private boolean headersMatch(FieldTable headers) {
    String mode = arguments.get("x-match") == null ? "all" : arguments.text("x-match");
    List<Boolean> results = new ArrayList<>();
    arguments
        .entries()
        .forEach(
            (name, wanted) -> {
              if (!name.equals("x-match") && (mode.endsWith("x") || !name.startsWith("x-"))) {
                FieldValue actual = headers.get(name);
                results.add(
                    actual != null
                        && (wanted instanceof FieldValue.None
                            || wanted.equals(actual)
                            || (wanted.asLong() != null
                                && wanted.asLong().equals(actual.asLong()))));
              }
            });
    return mode.startsWith("all") ? !results.contains(false) : results.contains(true);
  }

  private static List<String> words(String key) {
    return key.isEmpty() ? List.of() : List.of(key.split("\\.", -1));
  }

  private static boolean wordsMatch(List<String> pattern, List<String> key) {
    if (pattern.isEmpty()) {
      return key.isEmpty();
    }
    String first = pattern.get(0);
    if (first.equals("#")) {
      return wordsMatch(rest(pattern), key) || (!key.isEmpty() && wordsMatch(pattern, rest(key)));
    }
    return !key.isEmpty()
        && (first.equals("*") || first.equals(key.get(0)))
        && wordsMatch(rest(pattern), rest(key));
  }

  private static List<String> rest(List<String> words) {
    return words.subList(1, words.size());
  }
}
