package dev.warren.broker.consuming;

import dev.warren.broker.policy.QueueArguments;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.definition.Interval;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.message.Notes;
import dev.warren.queues.request.StreamReadSpec;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Parses the stream arguments of {@code basic.consume}. Refusals are worded as RabbitMQ words them.
 */
final class StreamArguments {
  private static final String OFFSET = "x-stream-offset";
  private static final String FILTER = "x-stream-filter";
  private static final String UNFILTERED = "x-stream-match-unfiltered";
  private static final String NAME = "x-consumer-name";

  private final QueueDefinition queue;
  private final FieldTable arguments;
  private final SessionContext session;
  private final boolean isWebhook;

  StreamArguments(
      SessionContext session, QueueDefinition queue, FieldTable arguments, boolean isWebhook) {
    this.isWebhook = isWebhook;
    this.session = session;
    this.queue = queue;
    this.arguments = arguments;
  }

  /** Returns null for a queue that is not a stream. */
  @Nullable StreamReadSpec read(boolean noAck, boolean limited, long nowMs) {
    boolean isStream = queue.type() == QueueType.STREAM;
    for (String key : isStream ? List.of("x-priority") : List.of(OFFSET, FILTER, UNFILTERED)) {
      if (arguments.get(key) != null) {
        throw QueueArguments.notForType(key, queue.describe(), queue.type());
      }
    }
    if (!isStream) {
      return null;
    } else if (!limited) {
      throw Refusals.precondition(
          "consumer prefetch count is not set for stream " + queue.describe());
    } else if (noAck) {
      throw new AmqpException(
          ReplyCode.NOT_IMPLEMENTED,
          "automatic acknowledgement not supported by stream " + queue.describe());
    }
    boolean unfiltered = FieldValue.of(true).equals(arguments.get(UNFILTERED));
    return started(
        new StreamReadSpec(StreamReadSpec.Start.NEXT, 0, 0, name(), owner(), filters(), unfiltered),
        nowMs);
  }

  private StreamReadSpec started(StreamReadSpec readSpec, long nowMs) {
    FieldValue value = arguments.get(OFFSET);
    Long offset = value == null ? null : value.asLong();
    if (value == null) {
      return readSpec;
    } else if (offset != null) {
      return readSpec.from(StreamReadSpec.Start.OFFSET, offset);
    } else if (value instanceof FieldValue.Timestamp time) {
      return readSpec.from(
          StreamReadSpec.Start.TIME, TimeUnit.SECONDS.toMillis(time.epochSeconds()));
    }
    String text = value.asText();
    if (text == null) {
      throw invalid(OFFSET, QueueArguments.unacceptable(value));
    }
    return switch (text) {
      case "first" -> readSpec.from(StreamReadSpec.Start.OFFSET, 0);
      case "last" -> readSpec.from(StreamReadSpec.Start.LAST, 0);
      case "next" -> readSpec;
      case "snapshot" -> {
        if (queue.arguments().text("x-key-header") == null) {
          throw invalid(OFFSET, "\"only a stream with x-key-header has a snapshot\"");
        }
        yield readSpec.from(StreamReadSpec.Start.SNAPSHOT, 0);
      }
      default -> {
        long ageMs = Interval.parse(text);
        if (ageMs == Interval.MALFORMED) {
          throw invalid(OFFSET, "{invalid_stream_offset_arg,{longstr,<<\"" + text + "\">>}}");
        }
        yield readSpec.from(StreamReadSpec.Start.TIME, nowMs - ageMs);
      }
    };
  }

  /**
   * Returns the consumer's name. A link's name serves as one, so that it resumes where it stopped.
   */
  private @Nullable String name() {
    FieldValue value = arguments.get(NAME);
    String link = arguments.text(LinkMethod.CONSUMER_ARGUMENT);
    if (value == null) {
      return link == null || Octets.fitsShortString(link)
          ? link
          : UUID.nameUUIDFromBytes(link.getBytes(StandardCharsets.UTF_8)).toString();
    }
    String name = value.asText();
    if (name == null || !StreamReadSpec.isConsumerName(name)) {
      throw invalid(NAME, "\"must be text of 1 to 255 bytes\"");
    }
    return name;
  }

  /**
   * Returns who owns the name. For this broker's own links that is the operator, so it outlasts
   * whoever last saved the link.
   */
  private String owner() {
    return isWebhook || (session.listener.isLink() && arguments.get(NAME) == null)
        ? Parameter.OPERATOR
        : session.principal().id();
  }

  private List<String> filters() {
    FieldValue value = arguments.get(FILTER);
    if (value == null) {
      return List.of();
    }
    List<FieldValue> values =
        value instanceof FieldValue.Array array ? array.values() : List.of(value);
    List<String> texts = Notes.texts(new FieldValue.Array(values));
    if (texts.isEmpty() || texts.size() < values.size()) {
      throw invalid(FILTER, "\"must be text, or an array of texts\"");
    }
    return texts;
  }

  private AmqpException invalid(String key, String fault) {
    return QueueArguments.invalid(key, queue.describe(), fault);
  }
}
