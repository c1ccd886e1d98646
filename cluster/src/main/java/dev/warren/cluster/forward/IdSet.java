package dev.warren.cluster.forward;

import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** A set of message ids, kept as runs, since deliveries and acks mostly come in order. */
final class IdSet {
  private interface Run {
    void of(long first, long last);
  }

  private final NavigableMap<Long, Long> lastByFirst = new TreeMap<>();

  void add(long[] ids) {
    inRuns(ids, this::add);
  }

  private void add(long first, long last) {
    remove(first, last);
    var before = lastByFirst.lowerEntry(first);
    lastByFirst.put(
        before != null && before.getValue() == first - 1 ? before.getKey() : first, last);
  }

  void remove(long[] ids) {
    inRuns(ids, this::remove);
  }

  private void remove(long first, long last) {
    for (var run = lastByFirst.floorEntry(last);
        run != null && run.getValue() >= first;
        run = lastByFirst.lowerEntry(run.getKey())) {
      if (run.getKey() < first) {
        lastByFirst.put(run.getKey(), first - 1);
      } else {
        lastByFirst.remove(run.getKey());
      }
      if (run.getValue() > last) {
        lastByFirst.put(last + 1, run.getValue());
      }
    }
  }

  private static void inRuns(long[] ids, Run run) {
    for (int first = 0, next = 1; first < ids.length; next++) {
      if (next == ids.length || ids[next] != ids[next - 1] + 1) {
        run.of(ids[first], ids[next - 1]);
        first = next;
      }
    }
  }

  boolean isEmpty() {
    return lastByFirst.isEmpty();
  }

  long[] toArray() {
    return lastByFirst.entrySet().stream()
        .flatMapToLong(run -> LongStream.rangeClosed(run.getKey(), run.getValue()))
        .toArray();
  }
}
