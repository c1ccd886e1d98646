package dev.warren.routing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A multiset that one thread changes while others iterate. An iteration sees every element that is
 * present throughout it, at least once. Elements must not be arrays.
 *
 * <p>Most bags hold one element, so that case costs one field and no further object.
 */
class Bag<E> {
  private static final int MAX_COPIED = 8;

  /** Null, the only element, an array of a few that is copied on change, or a {@link LargeBag}. */
  private volatile @Nullable Object content;

  final void add(E element) {
    Object current = content;
    if (current == null) {
      content = element;
    } else if (current instanceof LargeBag large) {
      large.add(element);
    } else {
      Object[] few = current instanceof Object[] array ? array : new Object[] {current};
      Object[] more = Arrays.copyOf(few, few.length + 1);
      more[few.length] = element;
      content = more.length <= MAX_COPIED ? more : new LargeBag(more);
    }
  }

  /** Removes one occurrence, if there is any. */
  final void remove(E element) {
    Object current = content;
    if (current instanceof LargeBag large) {
      large.remove(element);
      if (large.size() == 0) {
        content = null;
      }
    } else if (current instanceof Object[] few) {
      List<Object> rest = new ArrayList<>(Arrays.asList(few));
      rest.remove(element);
      content = rest.size() == 1 ? rest.get(0) : rest.toArray();
    } else if (element.equals(current)) {
      content = null;
    }
  }

  final boolean isEmpty() {
    return content == null;
  }

  /** Returns about how many elements an iteration visits. Only the changing thread may call it. */
  final int size() {
    Object current = content;
    if (current instanceof LargeBag large) {
      return large.size();
    }
    if (current instanceof Object[] few) {
      return few.length;
    }
    return current == null ? 0 : 1;
  }

  @SuppressWarnings("unchecked") // Only add puts elements in.
  final void forEach(Consumer<E> visitor) {
    Object current = content;
    if (current instanceof LargeBag large) {
      large.forEach((Consumer<Object>) visitor);
    } else if (current instanceof Object[] few) {
      for (Object element : few) {
        visitor.accept((E) element);
      }
    } else if (current != null) {
      visitor.accept((E) current);
    }
  }
}
