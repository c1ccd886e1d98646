package dev.warren.management.messages;

import dev.warren.broker.backlog.Backlog;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.Queue;
import dev.warren.codec.Octets;
import dev.warren.management.http.HttpError;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Request.Browse;
import dev.warren.queues.state.KeyHash;
import java.util.Arrays;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The messages of a queue that an operator has chosen: by id, by search, by key or all. */
final class Selection {
  private final BiPredicate<Backlog, Delivery> wanted;
  private final boolean all;
  private final long size;
  private final long[] ends;

  private Selection(BiPredicate<Backlog, Delivery> wanted, long size, Fields given) {
    this.wanted = wanted;
    this.size = size;
    all = given.flag("all", false);
    String until = given.text("until", "");
    ends =
        until.isEmpty()
            ? new long[0]
            : Stream.of(until.split(",", -1)).mapToLong(Selection::place).toArray();
  }

  /** A selection that was left out must not mean everything. */
  static Selection of(Fields given) {
    String text = given.text("search", "");
    boolean all = given.flag("all", false);
    if (Stream.of(given.has("ids"), !text.isEmpty(), all).filter(set -> set).count() != 1) {
      throw HttpError.badRequest("give one of 'ids', 'search' and 'all': true");
    } else if (all) {
      return new Selection((backlog, delivery) -> true, Long.MAX_VALUE, given);
    } else if (!text.isEmpty()) {
      Search search = new Search(text);
      return new Selection(
          (backlog, delivery) -> search.in(delivery.message()) != null, Long.MAX_VALUE, given);
    } else if (!given.required("ids").isArray()) {
      throw HttpError.badRequest("'ids' must be a list");
    }
    Set<String> ids =
        given
            .required("ids")
            .valueStream()
            .map(id -> checkedId(id.asText()))
            .collect(Collectors.toSet());
    return new Selection(
        (backlog, delivery) -> ids.contains(backlog.idOf(delivery)), ids.size(), given);
  }

  /** The records of one key of a stream. */
  static Selection ofKey(Queue stream, Fields given) {
    KeyHash key = KeyHash.of(stream.id(), Octets.of(given.text("key")));
    String header = stream.settings().keyHeader();
    return new Selection(
        (backlog, delivery) -> key.equals(KeyHash.of(stream.id(), delivery.message(), header)),
        Long.MAX_VALUE,
        given);
  }

  boolean includes(Backlog backlog, Delivery delivery) {
    return wanted.test(backlog, delivery);
  }

  boolean isAll() {
    return all;
  }

  /** The most messages that it can include. */
  long size() {
    return size;
  }

  /** Where the queue ended when the selection was counted, or nothing if it was not. */
  long[] ends() {
    return ends.clone();
  }

  /** The {@code until} that stands for these ends. */
  static String until(long[] ends) {
    return Arrays.stream(ends).mapToObj(Long::toString).collect(Collectors.joining(","));
  }

  /** The place that a cursor names. An empty one is the start. */
  static long after(String cursor) {
    return cursor.isEmpty() ? Browse.FROM_THE_START : place(cursor);
  }

  private static String checkedId(String text) {
    if (!text.matches("[0-9]{1,19}-[0-9a-f]{1,8}")) {
      throw notFromAPage();
    }
    return text;
  }

  /** The place that a cursor or an id names. */
  private static long place(String text) {
    String place = text.split("-", 2)[0];
    if (!place.matches("[0-9]{1,19}") || Long.parseUnsignedLong(place) < 0) {
      throw notFromAPage();
    }
    return Long.parseLong(place);
  }

  private static HttpError notFromAPage() {
    return HttpError.badRequest("a message's id must be one that a page of this queue gave");
  }
}
