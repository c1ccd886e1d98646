package dev.warren.routing;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the elements of a {@link Bag} that is too large to copy on each change.
 *
 * <p>An element never moves within an array, or an iteration could miss it. Removal leaves a hole,
 * and a new array is published when the old one is full or mostly holes.
 */
final class LargeBag {
  private final Map<Object, Place> places = new HashMap<>();
  private volatile Slots slots;

  LargeBag(Object[] elements) {
    slots = new Slots(2 * elements.length);
    for (Object element : elements) {
      add(element);
    }
  }

  void add(Object element) {
    Place place = places.get(element);
    if (place == null) {
      if (slots.isFull()) {
        repack();
      }
      place = new Place();
      place.index = slots.append(element);
      places.put(element, place);
    }
    place.occurrences++;
  }

  void remove(Object element) {
    Place place = places.get(element);
    if (place == null || --place.occurrences > 0) {
      return;
    }
    places.remove(element);
    slots.elements[place.index] = null;
    if (2 * places.size() < slots.used) {
      repack();
    }
  }

  /** The number of distinct elements. */
  int size() {
    return places.size();
  }

  void forEach(Consumer<Object> visitor) {
    slots.forEach(visitor);
  }

  private void repack() {
    Slots packed = new Slots(2 * places.size() + 1);
    slots.forEach(
        element -> Objects.requireNonNull(places.get(element)).index = packed.append(element));
    slots = packed;
  }

  private static final class Place {
    int index;
    int occurrences;
  }

  private static final class Slots {
    final @Nullable Object[] elements;

    /** Written after the element that it covers, which publishes that element. */
    volatile int used;

    Slots(int capacity) {
      elements = new Object[capacity];
    }

    boolean isFull() {
      return used == elements.length;
    }

    int append(Object element) {
      int index = used;
      elements[index] = element;
      used = index + 1;
      return index;
    }

    void forEach(Consumer<Object> visitor) {
      int end = used;
      for (int i = 0; i < end; i++) {
        Object element = elements[i];
        if (element != null) {
          visitor.accept(element);
        }
      }
    }
  }
}
