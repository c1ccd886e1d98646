package dev.warren.routing;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Maps keys to {@link Bag}s, which one thread changes while others iterate. A key is removed with
 * its last element.
 */
final class BagIndex<K, E> {
  private final Map<K, Bag<E>> bags = new ConcurrentHashMap<>();

  void add(K key, E element) {
    bags.computeIfAbsent(key, unused -> new Bag<>()).add(element);
  }

  void remove(K key, E element) {
    Bag<E> bag = bags.get(key);
    if (bag != null) {
      bag.remove(element);
      if (bag.isEmpty()) {
        bags.remove(key);
      }
    }
  }

  int size(K key) {
    Bag<E> bag = bags.get(key);
    return bag == null ? 0 : bag.size();
  }

  boolean isEmpty() {
    return bags.isEmpty();
  }

  void forEach(K key, Consumer<E> visitor) {
    Bag<E> bag = bags.get(key);
    if (bag != null) {
      bag.forEach(visitor);
    }
  }
}
