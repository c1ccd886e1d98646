package dev.warren.routing;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A node in a topic exchange's trie, for one word of a pattern. It is itself the bag of the
 * destinations whose pattern ends here, and holds its own table of children, because every further
 * object is a cache miss in a large trie.
 *
 * <p>The table is open-addressed and at most half used. A child never moves within a table: removal
 * leaves a marker, and resizing publishes a new table.
 */
final class TopicNode<D> extends Bag<D> {
  private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Object[].class);
  private static final Object REMOVED = new Object();
  private static final long STAR = TopicWords.code("*", 0, 1);
  private static final long HASH = TopicWords.code("#", 0, 1);

  private final long code;

  /** Null where the code alone identifies the word. */
  private final @Nullable String word;

  private volatile @Nullable TopicNode<D> star;
  private volatile @Nullable TopicNode<D> hash;
  private volatile Object @Nullable [] literals;
  private int literalCount;
  private int usedSlots;

  TopicNode(String word) {
    this.code = TopicWords.code(word, 0, word.length());
    this.word = TopicWords.isExact(code) ? null : word;
  }

  /** The child for {@code *}, which stands for one word. */
  @Nullable TopicNode<D> star() {
    return star;
  }

  /** The child for {@code #}, which stands for any number of words. */
  @Nullable TopicNode<D> hash() {
    return hash;
  }

  /** The child for exactly this word of {@code key}; never a wildcard. */
  @Nullable TopicNode<D> literal(String key, int start, int end) {
    Object[] table = literals;
    if (table == null) {
      return null;
    }
    long wanted = TopicWords.code(key, start, end);
    for (int i = home(table, wanted); ; i = next(table, i)) {
      Object slot = SLOT.getAcquire(table, i);
      if (slot == null) {
        return null;
      }
      if (slot != REMOVED && asNode(slot).isFor(wanted, key, start, end)) {
        return asNode(slot);
      }
    }
  }

  /** The child for a word of a pattern, which may be a wildcard. */
  @Nullable TopicNode<D> child(String patternWord) {
    return switch (patternWord) {
      case "*" -> star;
      case "#" -> hash;
      default -> literal(patternWord, 0, patternWord.length());
    };
  }

  /** Whether a word can follow this one other than through {@code #}. */
  boolean takesWord() {
    return literals != null || star != null;
  }

  boolean isUnused() {
    return isEmpty() && !takesWord() && hash == null;
  }

  void attach(TopicNode<D> child) {
    if (child.code == STAR) {
      star = child;
    } else if (child.code == HASH) {
      hash = child;
    } else {
      attachLiteral(child);
    }
  }

  void detach(TopicNode<D> child) {
    if (child.code == STAR) {
      star = null;
    } else if (child.code == HASH) {
      hash = null;
    } else {
      detachLiteral(child);
    }
  }

  private void attachLiteral(TopicNode<D> child) {
    Object[] table = literals;
    if (table == null || 2 * (usedSlots + 1) > table.length) {
      table = resize(literalCount + 1);
    }
    insert(table, child);
    literalCount++;
    usedSlots++;
  }

  private void detachLiteral(TopicNode<D> child) {
    Object[] table = Objects.requireNonNull(literals);
    int i = home(table, child.code);
    while (table[i] != child) {
      i = next(table, i);
    }
    SLOT.setRelease(table, i, REMOVED);
    literalCount--;
    if (literalCount == 0) {
      literals = null;
    } else if (literalCount < table.length / 16) {
      resize(literalCount);
    }
  }

  /** Leaves slack beyond twice the count, so that churn at a steady size seldom resizes. */
  private Object[] resize(int count) {
    Object[] resized = new Object[2 * Integer.highestOneBit(count * 5 / 2 - 1)];
    Object[] old = literals;
    if (old != null) {
      for (Object slot : old) {
        if (slot != null && slot != REMOVED) {
          insert(resized, asNode(slot));
        }
      }
    }
    usedSlots = literalCount;
    literals = resized;
    return resized;
  }

  private boolean isFor(long wanted, String key, int start, int end) {
    return code == wanted
        && (word == null || (word.length() == end - start && key.startsWith(word, start)));
  }

  @SuppressWarnings("unchecked") // Only insert puts nodes in.
  private TopicNode<D> asNode(Object slot) {
    return (TopicNode<D>) slot;
  }

  private static void insert(Object[] table, TopicNode<?> child) {
    int i = home(table, child.code);
    while (table[i] != null) {
      i = next(table, i);
    }
    SLOT.setRelease(table, i, child);
  }

  private static int home(Object[] table, long code) {
    return TopicWords.spread(code) & (table.length - 1);
  }

  private static int next(Object[] table, int index) {
    return (index + 1) & (table.length - 1);
  }
}
