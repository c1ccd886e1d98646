package dev.warren.queues.trail;

import dev.warren.codec.record.Tag;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * One publish of a key, and what has become of it.
 *
 * @param withheldBy the sites that have more deliveries than they may tell
 */
@Tag("TrailEvent")
public record TrailEvent(
    @Tag("place") Place place,
    @Tag("user") String user,
    @Tag("site") String site,
    @Tag("exchange") String exchange,
    @Tag("header") String header,
    @Tag("routingKey") String routingKey,
    @Tag("messageId") String messageId,
    @Tag("deliveries") List<TrailDelivery> deliveries,
    @Tag("withheldBy") List<String> withheldBy) {
  /** Identifies and orders events. The ids of one channel count up from a random number. */
  @Tag("TrailPlace")
  public record Place(@Tag("time") long timeMs, @Tag("id") long id) implements Comparable<Place> {
    @Override
    public int compareTo(Place other) {
      return timeMs == other.timeMs
          ? Long.compare(id, other.id)
          : Long.compare(timeMs, other.timeMs);
    }
  }

  public TrailEvent {
    // A mesh peer's answer may lack any of these.
    Stream.of(place, user, site, exchange, header, routingKey, messageId)
        .forEach(Objects::requireNonNull);
  }

  public TrailEvent with(List<TrailDelivery> shown, List<String> withholding) {
    return new TrailEvent(
        place, user, site, exchange, header, routingKey, messageId, shown, withholding);
  }

  /** Names the site that has told of it, which calls itself by the empty name. */
  TrailEvent toldBy(String name) {
    return new TrailEvent(
        place,
        user,
        site.isEmpty() ? name : site,
        exchange,
        header,
        routingKey,
        messageId,
        deliveries.stream().map(delivery -> delivery.at(name)).toList(),
        withheldBy.isEmpty() ? withheldBy : List.of(name));
  }

  TrailEvent plus(TrailEvent other) {
    return with(
        Stream.concat(deliveries.stream(), other.deliveries.stream()).toList(),
        Stream.concat(withheldBy.stream(), other.withheldBy.stream()).distinct().toList());
  }

  /** Orders its deliveries, and leaves out those that another shard has gone on with. */
  TrailEvent tidied() {
    return with(
        deliveries.stream()
            .filter(each -> !each.isContinuedAmong(deliveries))
            .sorted(
                Comparator.comparing(TrailDelivery::site)
                    .thenComparingLong(TrailDelivery::enqueuedMs)
                    .thenComparing(TrailDelivery::queue))
            .toList(),
        withheldBy);
  }
}
