package dev.warren.queues.trail;

import dev.warren.codec.record.Tag;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The events of one key, oldest first, as one shard, one site or several know them.
 *
 * @param cutOff the newest event that was left out to keep within the limit, if any
 * @param partial whether deliveries may be missing, as when a shard did not answer
 */
@Tag("Trail")
public record Trail(
    @Tag("events") List<TrailEvent> events,
    @Tag("cutOff") TrailEvent.@Nullable Place cutOff,
    @Tag("partial") boolean partial) {
  /**
   * Joins the parts' deliveries of each event. An event that one part has cut off is left out of
   * all, or it would seem to lack that part's deliveries.
   */
  public static Trail join(List<Trail> parts, int limit) {
    NavigableMap<TrailEvent.Place, TrailEvent> events = new TreeMap<>();
    for (Trail part : parts) {
      part.events.forEach(event -> events.merge(event.place(), event, TrailEvent::plus));
    }
    TrailEvent.Place cutOff =
        parts.stream()
            .flatMap(part -> Stream.ofNullable(part.cutOff))
            .max(Comparator.naturalOrder())
            .orElse(null);
    if (cutOff != null) {
      events.headMap(cutOff, true).clear();
    }
    while (events.size() > limit) {
      cutOff = events.pollFirstEntry().getKey();
    }
    return new Trail(
        events.values().stream().map(TrailEvent::tidied).toList(),
        cutOff,
        parts.stream().anyMatch(Trail::partial));
  }

  /** Names the site that it comes from. */
  public Trail toldBy(String site) {
    return with(events.stream().map(event -> event.toldBy(site)).toList());
  }

  public Trail with(List<TrailEvent> shown) {
    return new Trail(shown, cutOff, partial);
  }
}
