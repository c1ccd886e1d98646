package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.queues.report.Count;
import dev.warren.queues.report.Throughput;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Writes counts and rates under the field names of RabbitMQ's API. */
final class Stats {
  record Field(String name, ToLongFunction<Throughput> total, ToDoubleFunction<Throughput> rate) {
    static Field of(String name, Count... counts) {
      return new Field(
          name,
          throughput -> {
            long sum = 0;
            for (Count count : counts) {
              sum += throughput.total(count);
            }
            return sum;
          },
          throughput -> {
            double sum = 0;
            for (Count count : counts) {
              sum += throughput.perSecond(count);
            }
            return sum;
          });
    }
  }

  static final List<Field> OF_QUEUE =
      List.of(
          Field.of("publish", Count.PUBLISH),
          Field.of("deliver", Count.DELIVER),
          Field.of("deliver_no_ack", Count.DELIVER_NO_ACK),
          Field.of("get", Count.GET),
          Field.of("get_no_ack", Count.GET_NO_ACK),
          Field.of("get_empty", Count.GET_EMPTY),
          Field.of("deliver_get", Count.DELIVER, Count.DELIVER_NO_ACK, Count.GET, Count.GET_NO_ACK),
          Field.of("redeliver", Count.REDELIVER),
          Field.of("ack", Count.ACK));

  private static final List<Field> OF_PUBLISHER =
      List.of(
          Field.of("confirm", Count.CONFIRM),
          Field.of("return_unroutable", Count.RETURN_UNROUTABLE),
          Field.of("drop_unroutable", Count.DROP_UNROUTABLE));

  static final List<Field> OF_CHANNEL =
      Stream.concat(OF_QUEUE.stream(), OF_PUBLISHER.stream()).toList();

  static final List<Field> OF_EXCHANGE =
      List.of(
          Field.of("publish_in", Count.PUBLISH),
          Field.of("publish_out", Count.ROUTED),
          Field.of("return_unroutable", Count.RETURN_UNROUTABLE),
          Field.of("drop_unroutable", Count.DROP_UNROUTABLE));

  static final List<Field> BYTES =
      List.of(Field.of("recv_oct", Count.RECEIVED_BYTES), Field.of("send_oct", Count.SENT_BYTES));

  static final List<Field> CHURN =
      List.of(
          Field.of("connection_created", Count.CONNECTION_CREATED),
          Field.of("connection_closed", Count.CONNECTION_CLOSED),
          Field.of("channel_created", Count.CHANNEL_CREATED),
          Field.of("channel_closed", Count.CHANNEL_CLOSED),
          Field.of("queue_declared", Count.QUEUE_DECLARED),
          Field.of("queue_created", Count.QUEUE_CREATED),
          Field.of("queue_deleted", Count.QUEUE_DELETED));

  private Stats() {}

  static void put(ObjectNode out, List<Field> fields, Throughput throughput) {
    for (Field field : fields) {
      out.put(field.name, field.total.applyAsLong(throughput));
      out.putObject(field.name + "_details")
          .put("rate", rounded(field.rate.applyAsDouble(throughput)));
    }
  }

  /** As in RabbitMQ, an object that has had no traffic has no {@code message_stats}. */
  static void putMessageStats(ObjectNode out, List<Field> fields, Throughput throughput) {
    if (fields.stream().anyMatch(field -> field.total.applyAsLong(throughput) > 0)) {
      put(out.putObject("message_stats"), fields, throughput);
    }
  }

  static double rounded(double value) {
    return Math.round(value * 10) / 10.0;
  }

  /**
   * Adds the lists of counts by pair, such as channel and queue, which RabbitMQ's basic mode leaves
   * empty too.
   */
  static void putNoPairs(ObjectNode out, String... lists) {
    Stream.of(lists).forEach(out::putArray);
  }
}
