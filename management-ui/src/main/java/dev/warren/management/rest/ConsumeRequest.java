package dev.warren.management.rest;

import dev.warren.broker.topology.Queue;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.queues.definition.QueueType;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The options of a REST request to consume one message.
 *
 * @param acknowledged whether the client will settle the message itself
 * @param timeout how long it has for that
 * @param streamArguments those of a stream's consumer; null for any other queue
 */
record ConsumeRequest(
    String queue,
    @Nullable String keyHeader,
    boolean acknowledged,
    Duration maxWait,
    Duration timeout,
    @Nullable FieldTable streamArguments) {
  /** Half the time after which an idle connection is closed. */
  private static final long MAX_WAIT_SECONDS = 60;

  private static final long DEFAULT_TIMEOUT_SECONDS = 30;
  private static final long MAX_TIMEOUT_SECONDS = 1_800;

  static ConsumeRequest of(Request request) {
    Queue queue = MessagingRoutes.queue(request);
    String qos = request.query("qos");
    if (!"0".equals(qos) && !"1".equals(qos)) {
      throw HttpError.badRequest(
          "'qos' must be 0 to take a message for good, or 1 to acknowledge it later");
    }
    boolean stream = queue.definition().type() == QueueType.STREAM;
    if (!stream && (request.query("consumer") != null || request.query("offset") != null)) {
      throw HttpError.badRequest("'consumer' and 'offset' are for streams only");
    }
    long wait = request.number("wait", 0, 0, Integer.MAX_VALUE);
    return new ConsumeRequest(
        queue.name(),
        queue.definition().arguments().text("x-key-header"),
        "1".equals(qos),
        Duration.ofSeconds(Math.min(wait, MAX_WAIT_SECONDS)),
        Duration.ofSeconds(
            request.number("timeout", DEFAULT_TIMEOUT_SECONDS, 1, MAX_TIMEOUT_SECONDS)),
        stream ? streamArguments(request) : null);
  }

  private static FieldTable streamArguments(Request request) {
    String consumer = request.query("consumer");
    if (consumer == null || consumer.isEmpty()) {
      throw HttpError.badRequest(
          "a stream needs 'consumer', the name under which it keeps your place");
    }
    // Not AMQP's default of next, with which a new name would miss what comes between requests.
    String offset = Objects.requireNonNullElse(request.query("offset"), "first");
    return FieldTable.builder()
        .put("x-consumer-name", consumer)
        .put("x-stream-offset", offset(offset))
        .build();
  }

  private static FieldValue offset(String given) {
    if (given.matches("[0-9]{1,18}")) {
      return FieldValue.of(Long.parseLong(given));
    }
    try {
      return new FieldValue.Timestamp(OffsetDateTime.parse(given).toEpochSecond());
    } catch (DateTimeParseException wordOrInterval) {
      return FieldValue.of(given);
    }
  }
}
