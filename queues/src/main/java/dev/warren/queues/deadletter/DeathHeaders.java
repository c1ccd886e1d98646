package dev.warren.queues.deadletter;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.DeathTimes;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Notes;
import dev.warren.queues.outbox.Letter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads RabbitMQ's {@code x-death} headers, which record each time that a message was
 * dead-lettered.
 */
public final class DeathHeaders {
  /** Each death repeats the CC keys, so an unbounded history could outgrow a journal record. */
  private static final int HISTORY_BYTES = 32 << 10;

  private DeathHeaders() {}

  /** Returns the letter with this death recorded and its own expiration removed. */
  static Letter record(Letter letter, String queue, DropReason reason, long nowMs) {
    BasicProperties properties = letter.content().properties().decode();
    FieldTable headers = letter.headers();
    String exchange = letter.address().exchange();

    List<FieldValue> deaths = new ArrayList<>();
    if (headers.get("x-death") instanceof FieldValue.Array earlier) {
      deaths.addAll(earlier.values());
    }
    List<DeathTimes> times = new ArrayList<>();
    for (int i = 0; i < deaths.size(); i++) {
      times.add(DeathTimes.of(deaths.get(i), i, letter.notes()));
    }
    int same = indexOfSame(deaths, queue, reason);
    FieldTable death =
        same < 0
            ? firstDeath(letter, queue, reason, nowMs)
            : ((FieldValue.Table) deaths.remove(same)).value();
    long firstMs = same < 0 ? nowMs : times.remove(same).firstMs();
    times.add(0, new DeathTimes(firstMs, nowMs));
    long count = Objects.requireNonNullElse(death.number("count"), 0L);
    deaths.add(0, FieldValue.of(death.with("count", FieldValue.of(count + 1))));

    FieldTable.Builder changed = FieldTable.builder().putAll(headers);
    List<FieldValue> history = latest(deaths);
    changed.put("x-death", new FieldValue.Array(history));
    for (String prefix : List.of("x-first-death-", "x-last-death-")) {
      if (prefix.contains("last") || headers.get(prefix + "reason") == null) {
        changed.put(prefix + "exchange", exchange).put(prefix + "queue", queue);
        changed.put(prefix + "reason", reason.wireName());
      }
    }

    // A rejection is a client's doing, so a circle that includes one is a retry and not a loop.
    List<String> trail = new ArrayList<>();
    if (reason != DropReason.REJECTED) {
      trail.addAll(Notes.texts(letter.notes().get(Notes.TRAIL)));
      trail.add(queue);
    }
    return new Letter(
        letter.address(),
        letter
            .origin()
            .content()
            .properties(properties.withHeaders(changed.build()).withExpiration(null)),
        letter
            .notes()
            .without(Notes.RELEASED_FROM)
            .with(Notes.TRAIL, Notes.array(trail))
            .with(Notes.DEATHS, DeathTimes.note(times.subList(0, history.size()))),
        letter.origin());
  }

  /** Addresses a letter to a dead-letter exchange. A new routing key replaces all the old ones. */
  static Letter readdress(Letter letter, String exchange, @Nullable String routingKey) {
    if (routingKey == null) {
      Address address = new Address(exchange, letter.address().routingKey());
      return new Letter(address, letter.content(), letter.notes(), letter.origin());
    }
    return new Letter(
        new Address(exchange, Octets.of(routingKey)),
        letter.content(),
        letter.notes().without(Notes.BCC).with(Notes.REKEYED, FieldValue.of(true)),
        letter.origin());
  }

  /**
   * Gives a letter back the address that it had before it was last dead-lettered. Its history
   * stays.
   */
  public static Letter restoreAddress(Letter letter) {
    Address address = letter.address();
    if (letter.headers().get("x-death") instanceof FieldValue.Array deaths
        && !deaths.values().isEmpty()
        && deaths.values().get(0) instanceof FieldValue.Table death) {
      String exchange = death.value().text("exchange");
      List<String> keys = Notes.texts(death.value().get("routing-keys"));
      // A publisher can write anything in this header.
      if (exchange != null
          && !keys.isEmpty()
          && Octets.fitsShortString(exchange)
          && Octets.fitsShortString(keys.get(0))) {
        address = new Address(exchange, Octets.of(keys.get(0)));
      }
    }
    Content content = letter.withHeaders(letter.headers().without(Parking.REASON_HEADER)).content();
    return new Letter(
        address,
        content,
        letter.notes().without(Notes.TRAIL).without(Notes.FAILURES),
        letter.origin());
  }

  /** The newest death, and as many of those before it as the history has room for. */
  private static List<FieldValue> latest(List<FieldValue> deaths) {
    ByteBuf earlier = Unpooled.buffer();
    for (int i = 1; i < deaths.size(); i++) {
      FieldTable.EMPTY.with("", deaths.get(i)).write(earlier);
      if (earlier.readableBytes() > HISTORY_BYTES) {
        return deaths.subList(0, i);
      }
    }
    return deaths;
  }

  private static int indexOfSame(List<FieldValue> deaths, String queue, DropReason reason) {
    for (int i = 0; i < deaths.size(); i++) {
      if (deaths.get(i) instanceof FieldValue.Table death
          && queue.equals(death.value().text("queue"))
          && reason.wireName().equals(death.value().text("reason"))) {
        return i;
      }
    }
    return -1;
  }

  private static FieldTable firstDeath(Letter letter, String queue, DropReason reason, long nowMs) {
    List<FieldValue> keys = new ArrayList<>();
    keys.add(new FieldValue.LongString(letter.address().routingKey()));
    Notes.copyKeys(letter.content().properties(), letter.notes())
        .forEach(key -> keys.add(FieldValue.of(key)));
    FieldTable.Builder death = FieldTable.builder();
    String expiration = letter.content().properties().expiration();
    if (expiration != null) {
      death.put("original-expiration", expiration);
    }
    return death
        .put("count", 0)
        .put("reason", reason.wireName())
        .put("queue", queue)
        .put("time", new FieldValue.Timestamp(nowMs / 1000))
        .put("exchange", letter.address().exchange())
        .put("routing-keys", new FieldValue.Array(keys))
        .build();
  }
}
