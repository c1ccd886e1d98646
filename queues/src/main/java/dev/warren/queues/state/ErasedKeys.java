package dev.warren.queues.state;

import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.codec.PropertiesView;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether any of some erasures covers a message. A message from after its horizon costs one
 * comparison. One thread changes it, and any may read it.
 */
public final class ErasedKeys {
  private final Map<String, Map<Long, List<Erasure>>> byHeader = new ConcurrentHashMap<>();
  private volatile long horizonMs = Long.MIN_VALUE;

  private volatile long lastCutoffMs;

  public ErasedKeys() {}

  public ErasedKeys(Collection<Erasure> erasures) {
    erasures.forEach(this::put);
  }

  public boolean isEmpty() {
    return byHeader.isEmpty();
  }

  /** Adds an erasure, in place of any with its id, and lifts the horizon. */
  public void put(Erasure erasure) {
    horizonMs = Long.MAX_VALUE;
    byHeader
        .computeIfAbsent(erasure.header(), first -> new ConcurrentHashMap<>())
        .merge(
            erasure.keyHash(),
            List.of(erasure),
            (known, added) -> Stream.concat(othersThan(erasure, known), added.stream()).toList());
  }

  public void remove(Erasure erasure) {
    byHeader.computeIfPresent(
        erasure.header(),
        (header, byKey) -> {
          byKey.computeIfPresent(
              erasure.keyHash(), (key, known) -> othersThan(erasure, known).toList());
          byKey.remove(erasure.keyHash(), List.of());
          return byKey.isEmpty() ? null : byKey;
        });
  }

  private static Stream<Erasure> othersThan(Erasure erasure, List<Erasure> known) {
    return known.stream().filter(other -> other.id() != erasure.id());
  }

  /** Says that nothing which is stored after this time can be a copy of an erased message. */
  public void setHorizon(long timeMs) {
    horizonMs = timeMs;
  }

  /** Says that an erasure has begun with this cutoff, so that all that follows is later. */
  public void begun(long cutoffMs) {
    lastCutoffMs = Math.max(lastCutoffMs, cutoffMs);
  }

  /**
   * Returns the time of what is published when the clock shows this. It is later than each erasure
   * that has begun, so a clock that is behind never has a new message erased.
   */
  public long publishTime(long clockMs) {
    return Math.max(clockMs, lastCutoffMs + 1);
  }

  /** Whether a message that was stored at this time needs a closer look. */
  public boolean mayCover(long timeMs) {
    return timeMs <= horizonMs;
  }

  /** Whether one of this virtual host's erasures, or with null of any, covers the message. */
  public boolean covers(@Nullable String vhost, Message message) {
    return coverOf(vhost, message) != null;
  }

  /** As {@link #covers(String, Message)}, for a message that is not stored. */
  public boolean covers(
      String vhost, Address address, PropertiesView properties, long publishedMs) {
    return find(
            properties,
            erasure ->
                erasure.vhost().equals(vhost)
                    && publishedMs <= erasure.cutoffMs()
                    && reaches(erasure, address, properties))
        != null;
  }

  /**
   * Returns an erasure that {@link #covers(String, Message) covers} the message, if there is one.
   */
  public @Nullable Erasure coverOf(@Nullable String vhost, Message message) {
    if (!mayCover(message.timeMs())) {
      return null;
    }
    PropertiesView properties = message.properties();
    return find(
        properties,
        erasure ->
            (vhost == null || erasure.vhost().equals(vhost))
                && message.publishedMs() <= erasure.cutoffMs()
                && (reaches(erasure, message.address(), properties)
                    || crossesAt(erasure, message)));
  }

  /** Whether a message has an erased key, whenever and wherever it was published. */
  public boolean hasKeyOf(PropertiesView properties) {
    return find(properties, erasure -> true) != null;
  }

  /** Returns the erasures for which {@link #hasKeyOf} is true. */
  public List<Erasure> ofKeyIn(PropertiesView properties) {
    List<Erasure> all = new ArrayList<>();
    find(properties, erasure -> !all.add(erasure));
    return all;
  }

  private @Nullable Erasure find(PropertiesView properties, Predicate<Erasure> applies) {
    for (Map.Entry<String, Map<Long, List<Erasure>>> header : byHeader.entrySet()) {
      Octets key = Message.asKey(valueOf(header.getKey(), properties));
      List<Erasure> ofKey = key == null ? null : header.getValue().get(Erasure.hashOf(key));
      for (int i = 0; ofKey != null && i < ofKey.size(); i++) {
        if (applies.test(ofKey.get(i))) {
          return ofKey.get(i);
        }
      }
    }
    return null;
  }

  /** A trace has the headers of its message within one of its own. */
  private static @Nullable FieldValue valueOf(String header, PropertiesView properties) {
    return properties.header("properties") instanceof FieldValue.Table traced
            && properties.header("exchange_name") != null
            && traced.value().get("headers") instanceof FieldValue.Table headers
            && headers.value().get(header) != null
        ? headers.value().get(header)
        : properties.header(header);
  }

  /** A dead letter and a trace each name their message's exchange in a header. */
  private static boolean reaches(Erasure erasure, Address address, PropertiesView properties) {
    return erasure.reaches(address.exchange())
        || Stream.of("x-first-death-exchange", "exchange_name")
            .anyMatch(name -> erasure.reaches(properties.headers().text(name)));
  }

  /** Whether it was published to another exchange, and went on through one of the erasure's. */
  private static boolean crossesAt(Erasure erasure, Message message) {
    return message.notes().get(Notes.MESH) instanceof FieldValue.Table bySite
        && bySite.value().entries().values().stream()
            .flatMap(names -> Notes.texts(names).stream())
            .anyMatch(erasure::reaches);
  }
}
