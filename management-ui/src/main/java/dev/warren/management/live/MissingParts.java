package dev.warren.management.live;

import dev.warren.broker.node.Nodes;
import dev.warren.management.http.Request;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * The nodes and queues that a cluster-wide API response leaves out.
 *
 * @param nodes the members that did not answer, or not for all of their connections
 * @param queues how many queues have no figures, or only those of one end of a move
 */
public record MissingParts(List<String> nodes, long queues) {
  private static final String HEADER = "x-warren-partial";

  public static MissingParts of(Nodes cluster, Collection<String> answered, long queues) {
    return new MissingParts(
        cluster.all().stream()
            .map(Nodes.Status::name)
            .filter(node -> !answered.contains(node))
            .sorted()
            .toList(),
        queues);
  }

  boolean exist() {
    return !nodes.isEmpty() || queues > 0;
  }

  /** Marks the request's answer with a header, since a list has no room for a field. */
  public void mark(Request request) {
    List<String> phrases = new ArrayList<>();
    if (!nodes.isEmpty()) {
      phrases.add(
          "no answer from " + (nodes.size() == 1 ? "node " : "nodes ") + String.join(", ", nodes));
    }
    if (queues > 0) {
      phrases.add("no figures for " + queues + (queues == 1 ? " queue" : " queues"));
    }
    if (exist()) {
      String text = String.join("; ", phrases).replaceAll("[^ -~]", "?");
      request.http().response().putHeader(HEADER, text);
    }
  }
}
