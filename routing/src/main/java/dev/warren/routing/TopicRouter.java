package dev.warren.routing;

import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.codec.PropertiesView;
import dev.warren.codec.ReplyCode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Routes by patterns of words, in which {@code *} stands for one word and {@code #} for any number.
 */
public final class TopicRouter<D extends Destination> implements Router<D> {
  private final TopicNode<D> root = new TopicNode<>("");

  TopicRouter() {}

  /** Whether a binding with this pattern takes a message with this key. */
  public static boolean matches(String pattern, String routingKey) {
    TopicRouter<Destination> router = new TopicRouter<>();
    router.bind(pattern, FieldTable.EMPTY, () -> pattern);
    List<Destination> found = new ArrayList<>();
    new TopicMatch<Destination>(routingKey, found::add).walkFrom(router.root);
    return !found.isEmpty();
  }

  /** Limits the key's length. AMQP cannot carry a longer one, and this bounds the trie's depth. */
  @Override
  public void check(String key, FieldTable arguments) {
    if (Octets.of(key).length() > Octets.MAX_SHORT_LENGTH) {
      throw new AmqpException(
          ReplyCode.PRECONDITION_FAILED,
          "binding key is longer than " + Octets.MAX_SHORT_LENGTH + " bytes");
    }
  }

  @Override
  public void bind(String key, FieldTable arguments, D destination) {
    TopicNode<D> node = root;
    for (String word : words(key)) {
      TopicNode<D> child = node.child(word);
      if (child == null) {
        child = new TopicNode<>(word);
        node.attach(child);
      }
      node = child;
    }
    node.add(destination);
  }

  @Override
  public void unbind(String key, FieldTable arguments, D destination) {
    removeBelow(root, words(key), 0, destination);
  }

  @Override
  public void route(String routingKey, PropertiesView properties, Consumer<D> sink) {
    new TopicMatch<>(routingKey, sink).walkFrom(root);
  }

  @Override
  public boolean dependsOnKeyOnly() {
    return true;
  }

  /** Whether the trie is down to its root. */
  boolean isEmpty() {
    return root.isUnused();
  }

  private void removeBelow(TopicNode<D> node, String[] words, int depth, D destination) {
    if (depth == words.length) {
      node.remove(destination);
      return;
    }
    TopicNode<D> child = node.child(words[depth]);
    if (child != null) {
      removeBelow(child, words, depth + 1, destination);
      if (child.isUnused()) {
        node.detach(child);
      }
    }
  }

  private static String[] words(String pattern) {
    return pattern.isEmpty() ? new String[0] : pattern.split("\\.", -1);
  }
}
