package dev.warren.federation.pump;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.endpoint.LinkMessage;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A stream that a pump reads at RabbitMQ, which keeps no consumer offsets, so the link saves its
 * own. AMQP does not tell a queue's type, but RabbitMQ refuses an offset for anything but a stream.
 */
final class SourceStream extends SourceQueue {
  static final String OFFSET = "x-stream-offset";
  private static final String STATE = "stream";

  private final SavedState state;
  private final long startedSeconds = Instant.now().getEpochSecond();

  /** The record to resume at. It is read again even if it has crossed, to see that it exists. */
  private long offset = UNMARKED;

  private boolean handled;

  /** Until a record has come, only the time says where the link began. */
  private long sinceSeconds;

  /** Changes when the stream is read anew, since its offsets then stand for other records. */
  private long sender;

  private boolean awaitsRecord;
  private int silentTicks;
  private CompletableFuture<Void> saved = completedFuture(null);

  SourceStream(Endpoint source, PumpPlan plan, @Nullable Spool spool, SavedState state) {
    super(source, plan.queue, plan.consumerArguments, spool);
    this.state = state;
    this.sender = plan.streamSender;
    JsonNode position = state.read(STATE);
    boolean sameBroker =
        position.path("site").asText().equals(source.site())
            || position.path("uri").asText().equals(source.uri().shown());
    if (sameBroker
        && position.path("vhost").asText().equals(source.uri().vhost())
        && position.path("queue").asText().equals(queue)) {
      offset = position.path("offset").asLong();
      handled = position.path("crossed").asBoolean();
      sinceSeconds = position.path("since").asLong();
      sender = position.path("sender").asLong(sender);
    }
  }

  /** Whether a consume failed only because the queue was wrongly taken for a stream. */
  boolean isNoStream(Throwable failure) {
    return super.arguments().get(OFFSET) == null && refusesOffset(failure);
  }

  static boolean refusesOffset(Throwable failure) {
    return Failures.describe(failure).contains("invalid arg '" + OFFSET + "'");
  }

  @Override
  FieldTable arguments() {
    FieldValue start = givenStart();
    if (offset != UNMARKED) {
      start = FieldValue.of(offset);
    } else if (sinceSeconds != 0) {
      start = new FieldValue.Timestamp(sinceSeconds);
    }
    awaitsRecord = handled;
    silentTicks = 0;
    return super.arguments().with(OFFSET, start);
  }

  private FieldValue givenStart() {
    return Objects.requireNonNullElse(super.arguments().get(OFFSET), FieldValue.of("next"));
  }

  /** Completes once a restart would no longer skip what is written from now on. */
  CompletableFuture<Void> subscribed() {
    String start = givenStart().asText();
    if (sinceSeconds == 0 && ("next".equals(start) || "last".equals(start))) {
      sinceSeconds = startedSeconds;
    }
    return save();
  }

  /** Needs no spool once it has an offset, since reading a record again costs nothing. */
  @Override
  @Nullable Spool spool() {
    return offset == UNMARKED ? super.spool() : null;
  }

  @Override
  long receive(LinkMessage message) {
    FieldValue header = message.properties().header(OFFSET);
    long mark = Objects.requireNonNullElse(header == null ? null : header.asLong(), UNMARKED);
    awaitsRecord = false;
    offset = offset == UNMARKED ? mark : offset;
    return mark;
  }

  @Override
  long sender(Progress progress) {
    return sender;
  }

  @Override
  long number(long mark, Progress progress) {
    return mark;
  }

  @Override
  boolean isHandled(long mark) {
    return handled && mark != UNMARKED && mark <= offset;
  }

  @Override
  void markHandled(long mark) {
    if (mark != UNMARKED && mark >= offset) {
      offset = mark;
      handled = true;
    }
  }

  /**
   * Call this each second in which the broker answers. If it has neither the last record that
   * crossed nor a later one, the stream was declared anew, and is to be read from its start.
   */
  boolean rewindIfReplaced() {
    if (!awaitsRecord || ++silentTicks <= endpoint.uri().confirmTimeoutSeconds()) {
      return false;
    }
    offset = 0;
    sender++;
    handled = false;
    awaitsRecord = false;
    return true;
  }

  /** Whether the queue has turned out to be a stream, or the link's author has said so. */
  boolean isKnownStream() {
    return offset != UNMARKED || sinceSeconds != 0 || super.arguments().get(OFFSET) != null;
  }

  boolean isSaving() {
    return !saved.isDone();
  }

  CompletableFuture<Void> save() {
    if (offset == UNMARKED && sinceSeconds == 0) {
      return saved;
    }
    JsonNode position =
        JsonNodeFactory.instance
            .objectNode()
            .put("site", endpoint.site())
            .put("uri", endpoint.uri().shown())
            .put("vhost", endpoint.uri().vhost())
            .put("queue", queue)
            .put("offset", offset)
            .put("crossed", handled)
            .put("since", sinceSeconds)
            .put("sender", sender);
    saved = saved.thenCompose(earlier -> state.write(STATE, position));
    return saved;
  }
}
