package dev.warren.broker.standby;

import dev.warren.codec.Octets;
import dev.warren.codec.record.RecordCodec;
import dev.warren.concurrent.Futures;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Carries calls and their answers between two sites, in both directions, over a socket that another
 * module owns.
 */
public final class SiteConnection {
  private static final int MAX_MESSAGE_BYTES = 512 << 20;

  /** The socket's side. It is called on the thread of this package, and must not block. */
  public interface Transport {
    /** Sends a message in as many parts as it takes, and releases it. */
    void send(ByteBuf message);

    void close(String reason);

    /** Whether the other site's login still lets it follow or lead this one. */
    default boolean isAllowed() {
      return true;
    }
  }

  /** Completes once the sites have acted on each other's roles, or have parted. */
  final CompletableFuture<Void> met = new CompletableFuture<>();

  long lastHeardMs;
  @Nullable String closedBecause;
  Function<SiteMessage, CompletableFuture<SiteMessage>> handler =
      message -> new CompletableFuture<>();

  private final Site site;
  private final Transport transport;
  private final Map<Long, CompletableFuture<SiteMessage>> calls = new HashMap<>();
  private final List<ByteBuf> parts = new ArrayList<>();
  private long partBytes;
  private long lastCall;

  SiteConnection(Site site, Transport transport) {
    this.site = site;
    this.transport = transport;
    lastHeardMs = site.nowMs();
  }

  public CompletableFuture<Void> met() {
    return met;
  }

  /** Takes the next part of a message. Any thread may call this. */
  public void receive(Octets part, boolean last) {
    site.thread()
        .execute(
            () -> {
              try {
                assemble(part, last);
              } catch (RuntimeException malformed) {
                close(
                    "the other site sent what this one cannot read: "
                        + StandbyFailure.reasonOf(malformed));
              }
            });
  }

  /** Says that the socket has closed. Any thread may call this. */
  public void closed(String reason) {
    site.thread().execute(() -> close(reason));
  }

  private void assemble(Octets part, boolean last) {
    if (closedBecause != null) {
      return;
    }
    lastHeardMs = site.nowMs();
    parts.add(part.asBuffer());
    partBytes += part.length();
    if (partBytes > MAX_MESSAGE_BYTES) {
      throw new StandbyFailure("a message is above 512 MiB");
    } else if (last) {
      ByteBuf whole = Unpooled.wrappedBuffer(parts.size(), parts.toArray(ByteBuf[]::new));
      parts.clear();
      partBytes = 0;
      SiteMessage.Envelope envelope = RecordCodec.read(whole, SiteMessage.Envelope.class);
      if (envelope.message() instanceof SiteMessage.ShardAnswer shard
          && shard.answer() instanceof Event.Exported exported) {
        Octets batch = Octets.copyOf(whole, whole.readerIndex(), whole.readableBytes());
        envelope =
            new SiteMessage.Envelope(
                envelope.call(), envelope.isAnswer(), withBatch(exported, batch));
      }
      whole.release();
      dispatch(envelope);
    }
  }

  private void dispatch(SiteMessage.Envelope envelope) {
    if (envelope.isAnswer()) {
      CompletableFuture<SiteMessage> call = Objects.requireNonNull(calls.remove(envelope.call()));
      if (envelope.message() instanceof SiteMessage.Failed failed) {
        call.completeExceptionally(new StandbyFailure(failed.reason()));
      } else {
        call.complete(envelope.message());
      }
      return;
    }
    Futures.whenDone(
        CompletableFuture.completedFuture(envelope.message()).thenCompose(handler),
        (answer, failure) -> {
          if (envelope.call() != 0) {
            send(
                envelope.call(),
                true,
                failure == null
                    ? answer
                    : new SiteMessage.Failed(StandbyFailure.reasonOf(failure)));
          }
        });
  }

  void tell(SiteMessage message) {
    send(0, false, message);
  }

  <T extends SiteMessage> CompletableFuture<T> call(SiteMessage question, Class<T> answerType) {
    if (closedBecause != null) {
      return CompletableFuture.failedFuture(new StandbyFailure(closedBecause));
    }
    CompletableFuture<SiteMessage> answer = new CompletableFuture<>();
    calls.put(++lastCall, answer);
    send(lastCall, false, question);
    return answer.thenApply(answerType::cast);
  }

  CompletableFuture<Event.Answer> askShard(String shard, Request.ForStandby request) {
    return call(new SiteMessage.AskShard(shard, request), SiteMessage.ShardAnswer.class)
        .thenApply(SiteMessage.ShardAnswer::answer);
  }

  private void send(long call, boolean isAnswer, SiteMessage message) {
    if (closedBecause == null) {
      // A batch follows its envelope as it is, which saves copying it.
      ByteBuf batch = Unpooled.EMPTY_BUFFER;
      SiteMessage bare = message;
      if (message instanceof SiteMessage.ShardAnswer shard
          && shard.answer() instanceof Event.Exported exported) {
        batch = exported.batch().asBuffer();
        bare = withBatch(exported, Octets.EMPTY);
      }
      ByteBuf envelope = Unpooled.buffer();
      RecordCodec.write(envelope, new SiteMessage.Envelope(call, isAnswer, bare));
      transport.send(Unpooled.wrappedBuffer(envelope, batch));
    }
  }

  private static SiteMessage withBatch(Event.Exported was, Octets batch) {
    return new SiteMessage.ShardAnswer(
        new Event.Exported(
            was.ticket(),
            batch,
            was.whole(),
            was.settled(),
            was.atMs(),
            was.transit(),
            was.absent()));
  }

  boolean isAllowed() {
    return transport.isAllowed();
  }

  void close(String reason) {
    if (closedBecause == null) {
      closedBecause = reason;
      transport.close(reason);
      met.complete(null);
      List<CompletableFuture<SiteMessage>> unanswered = List.copyOf(calls.values());
      calls.clear();
      unanswered.forEach(call -> call.completeExceptionally(new StandbyFailure(reason)));
    }
  }
}
