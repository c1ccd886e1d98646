package dev.warren.routing;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Matches one routing key against a topic exchange's trie of patterns. It visits a node at most
 * once for each word of the key.
 *
 * <p>Only a {@code #} below another can be reached twice. Positions are tried in ascending order,
 * so its first visit starts earliest and covers all that a later one would.
 */
final class TopicMatch<D> {
  private final String key;
  private final Consumer<D> sink;
  private @Nullable Set<TopicNode<D>> visitedHashes;

  TopicMatch(String key, Consumer<D> sink) {
    this.key = key;
    this.sink = sink;
  }

  void walkFrom(TopicNode<D> root) {
    walk(root, TopicWords.first(key), false);
  }

  private void walk(TopicNode<D> from, int start, boolean belowHash) {
    TopicNode<D> node = from;
    int position = start;
    while (node != null) {
      TopicNode<D> hash = node.hash();
      if (hash != null && (!belowHash || isFirstVisit(hash))) {
        walkHash(hash, position);
      }
      if (TopicWords.isPastLast(key, position)) {
        node.forEach(sink);
        return;
      }
      int end = TopicWords.end(key, position);
      TopicNode<D> star = node.star();
      if (star != null) {
        walk(star, end + 1, belowHash);
      }
      node = node.literal(key, position, end);
      position = end + 1;
    }
  }

  private void walkHash(TopicNode<D> hash, int start) {
    if (!hash.takesWord() && hash.hash() == null) {
      hash.forEach(sink); // Every pattern ends here, whatever words remain.
      return;
    }
    int position = start;
    walk(hash, position, true);
    while (!TopicWords.isPastLast(key, position)) {
      position = TopicWords.end(key, position) + 1;
      walk(hash, position, true);
    }
  }

  private boolean isFirstVisit(TopicNode<D> hash) {
    if (visitedHashes == null) {
      visitedHashes = new HashSet<>();
    }
    return visitedHashes.add(hash);
  }
}
