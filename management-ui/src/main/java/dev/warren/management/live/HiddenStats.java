package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Leaves statistics out of answers, where the settings or the query ask for that. */
final class HiddenStats {
  private static final List<String> OF_QUEUE =
      List.of(
          "name",
          "vhost",
          "type",
          "durable",
          "auto_delete",
          "exclusive",
          "internal",
          "arguments",
          "policy",
          "operator_policy",
          "effective_policy_definition",
          "delivery_limit",
          "state",
          "node",
          "leader",
          "members",
          "online");
  private static final List<String> WITH_TOTALS =
      Stream.concat(OF_QUEUE.stream(), StatsHistory.LENGTHS.keySet().stream()).toList();
  private static final Pattern FIGURE =
      Pattern.compile("messages.*|message_stats|churn_rates|queue_totals|(recv|send)_oct.*");

  private HiddenStats() {}

  /** The console and the commands cannot work without figures, so the setting passes over them. */
  static boolean applyTo(Request request) {
    return request.flag("disable_stats")
        || (request.options().stats().disabled()
            && !request.caller().isInConsole()
            && !"true".equals(request.http().getHeader("x-warren-stats")));
  }

  static boolean leaveQueueTotals(Request request) {
    return request.flag("enable_queue_totals") || request.options().stats().queueTotals();
  }

  static ObjectNode ofQueue(Request request, ObjectNode queue) {
    return applyTo(request)
        ? queue.retain(leaveQueueTotals(request) ? WITH_TOTALS : OF_QUEUE)
        : queue;
  }

  /** For the overview, a virtual host or a connection. */
  static ObjectNode of(Request request, ObjectNode json) {
    return applyTo(request)
        ? json.remove(
            json.propertyStream().map(Map.Entry::getKey).filter(FIGURE.asMatchPredicate()).toList())
        : json;
  }

  /** For channels and consumers, which RabbitMQ knows only from its statistics. */
  static void refuse(Request request) {
    if (applyTo(request)) {
      throw HttpError.badRequest("Stats in management UI are disabled on this node");
    }
  }
}
