package dev.warren.broker.consuming;

import dev.warren.broker.session.DeliverySource;
import dev.warren.broker.topology.Refusals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A channel's unacknowledged deliveries, in parallel arrays sorted by delivery tag. */
public final class Unacked {
  private static final int FIRST_CAPACITY = 8;

  public interface Visitor {
    void visit(long tag, DeliverySource source, long messageId, long deliveredMs);
  }

  public record Item(long tag, DeliverySource source, long messageId, long deliveredMs) {}

  private long[] tags = {};
  private long[] messageIds = {};
  private long[] times = {};

  /** Null where a delivery has been settled. */
  private @Nullable DeliverySource[] sources = {};

  private int head;
  private int end;
  private int size;
  private int ofConsumers;

  public int size() {
    return size;
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** How many went to consumers, and so count against the channel's prefetch. */
  int ofConsumers() {
    return ofConsumers;
  }

  void add(long tag, DeliverySource source, long messageId, long deliveredMs) {
    if (end == tags.length) {
      repack();
    }
    tags[end] = tag;
    sources[end] = source;
    messageIds[end] = messageId;
    times[end++] = deliveredMs;
    size++;
    ofConsumers += source.isConsumer() ? 1 : 0;
  }

  /** Closes the gaps, leaving at least as much room as is used. */
  private void repack() {
    int to = 0;
    for (int from = head; from < end; from++) {
      if (sources[from] != null) {
        tags[to] = tags[from];
        sources[to] = sources[from];
        messageIds[to] = messageIds[from];
        times[to++] = times[from];
      }
    }
    Arrays.fill(sources, to, end, null);
    head = 0;
    end = to;
    int wanted = Math.max(FIRST_CAPACITY, size * 2);
    if (wanted > tags.length || wanted < tags.length / 64) {
      tags = Arrays.copyOf(tags, wanted);
      sources = Arrays.copyOf(sources, wanted);
      messageIds = Arrays.copyOf(messageIds, wanted);
      times = Arrays.copyOf(times, wanted);
    }
  }

  /** Removes one delivery, or all up to it; tag 0 with {@code multiple} stands for all. */
  public void take(long tag, boolean multiple, Visitor taken) {
    int last = multiple && tag == 0 ? end - 1 : indexOf(tag);
    for (int i = multiple ? head : last; i <= last; i++) {
      DeliverySource source = sources[i];
      if (source != null) {
        sources[i] = null;
        size--;
        ofConsumers -= source.isConsumer() ? 1 : 0;
        taken.visit(tags[i], source, messageIds[i], times[i]);
      }
    }
    while (head < end && sources[head] == null) {
      head++;
    }
  }

  Item find(long tag) {
    int index = indexOf(tag);
    return new Item(tag, Objects.requireNonNull(sources[index]), messageIds[index], times[index]);
  }

  private int indexOf(long tag) {
    int index = head < end && tags[head] == tag ? head : Arrays.binarySearch(tags, head, end, tag);
    if (index < 0 || sources[index] == null) {
      throw Refusals.precondition("unknown delivery tag " + Long.toUnsignedString(tag));
    }
    return index;
  }

  /** Puts back deliveries that were taken. */
  public void restore(List<Item> items) {
    if (items.isEmpty()) {
      return;
    }
    List<Item> all = new ArrayList<>(items);
    take(0, true, (tag, source, id, time) -> all.add(new Item(tag, source, id, time)));
    all.sort(Comparator.comparingLong(Item::tag));
    all.forEach(item -> add(item.tag, item.source, item.messageId, item.deliveredMs));
  }

  void visitOldest(Visitor visitor) {
    DeliverySource source = head < end ? sources[head] : null;
    if (source != null) {
      visitor.visit(tags[head], source, messageIds[head], times[head]);
    }
  }

  /** Visits, oldest first, those delivered by this time. */
  void forEachDeliveredBy(long timeMs, Visitor visitor) {
    for (int i = head; i < end && times[i] <= timeMs; i++) {
      DeliverySource source = sources[i];
      if (source != null) {
        visitor.visit(tags[i], source, messageIds[i], times[i]);
      }
    }
  }
}
