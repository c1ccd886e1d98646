package dev.warren.management.rest;

import dev.warren.broker.pressure.MemoryBudget;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Reads the body of a REST publish into memory off the heap. A large one is not read until there is
 * room for it, so many take turns and none fails halfway. Used on the event loop only.
 */
final class Upload {
  /**
   * The memory that all uploads share.
   *
   * @param overdraft lets one body of unknown length at a time go beyond the bytes, since such
   *     bodies could otherwise each wait for what the others hold
   */
  record Budgets(MemoryBudget bytes, MemoryBudget overdraft) {
    Budgets(long bytes) {
      this(new MemoryBudget(bytes), new MemoryBudget(1));
    }
  }

  /** A body up to this size reserves no memory, since the limit on connections bounds those. */
  static final int SMALL_BYTES = 32 << 10;

  private static final long CHECK_SECONDS = 10;
  private static final int CHECKS_WAITING = 6;
  private static final int CHECKS_READING = 30;

  private final HttpServerRequest http;
  private final ScheduledExecutorService loop;
  private final Budgets budgets;
  private final List<Runnable> releases = new ArrayList<>(0);
  private final int limit;
  private final ByteBuf body = ByteBufAllocator.DEFAULT.compositeDirectBuffer(Integer.MAX_VALUE);
  private final CompletableFuture<ByteBuf> whole = new CompletableFuture<>();
  private final Future<?> watch;
  private long allowed = SMALL_BYTES;
  private boolean waiting;

  private int checks;
  private int lengthAtCheck = -1;

  private Upload(Request request, Budgets budgets, int limit) {
    this.http = request.http();
    this.loop = request.runtime().loop();
    this.budgets = budgets;
    this.limit = limit;
    this.watch =
        loop.scheduleWithFixedDelay(this::check, CHECK_SECONDS, CHECK_SECONDS, TimeUnit.SECONDS);
  }

  /** Completes with the body, which is valid until the request has been answered. */
  static CompletableFuture<ByteBuf> read(Request request, Budgets budgets) {
    int limit = request.broker().services().limits().maxMessageBytes();
    String declared = request.http().getHeader("content-length");
    long length = declared == null ? 0 : Long.parseLong(declared);
    if (length > limit) {
      throw tooLarge(limit);
    }
    Upload upload = new Upload(request, budgets, limit);
    Futures.logFailure(request.answered().thenRun(upload::release), "release an upload");
    request.onHangUp(upload::breakOff);
    upload.start(length);
    return upload.whole;
  }

  private void start(long length) {
    http.handler(this::append)
        .endHandler(end -> whole.complete(body))
        .exceptionHandler(failure -> breakOff());
    Runnable begin =
        () -> {
          if ("100-continue".equalsIgnoreCase(http.getHeader("expect"))) {
            http.response().writeContinue();
          }
          http.resume();
        };
    if (length > SMALL_BYTES) {
      allowed = length;
      reserve(budgets.bytes, Math.min(length, budgets.bytes.limit()), begin);
    } else if (!whole.isDone()) {
      begin.run();
    }
  }

  private void reserve(MemoryBudget budget, long bytes, Runnable then) {
    waiting = true;
    Runnable granted =
        () -> {
          if (whole.isDone()) {
            budget.release(bytes);
            return;
          }
          releases.add(() -> budget.release(bytes));
          waiting = false;
          checks = 0;
          lengthAtCheck = -1;
          then.run();
        };
    if (budget.reserve(bytes, () -> loop.execute(granted))) {
      granted.run();
    }
  }

  private void append(Buffer part) {
    if (whole.isDone()) {
      return;
    } else if (body.readableBytes() + part.length() > limit) {
      whole.completeExceptionally(tooLarge(limit));
      return;
    }
    body.writeBytes(part.getBytes());
    if (body.readableBytes() > allowed) {
      grow();
    }
  }

  /** Reserves more for a chunked body, which may turn out to be of any size. */
  private void grow() {
    long more = body.readableBytes();
    if (budgets.bytes.tryReserve(more)) {
      releases.add(() -> budgets.bytes.release(more));
      allowed += more;
    } else {
      allowed = limit;
      http.pause();
      reserve(budgets.overdraft, 1, http::resume);
    }
  }

  private void check() {
    if (whole.isDone()) {
      return;
    }
    checks++;
    boolean inTheWay =
        !waiting
            && !releases.isEmpty()
            && body.readableBytes() == lengthAtCheck
            && (budgets.bytes.isContended() || budgets.overdraft.isContended());
    lengthAtCheck = body.readableBytes();
    if (waiting && checks >= CHECKS_WAITING) {
      whole.completeExceptionally(
          HttpError.unavailable("too many large messages are arriving at once"));
    } else if (inTheWay || checks >= CHECKS_READING) {
      whole.completeExceptionally(
          new HttpError(408, "request_timeout", "the body arrived too slowly"));
    }
  }

  private void breakOff() {
    whole.completeExceptionally(HttpError.badRequest("the body broke off"));
  }

  private void release() {
    breakOff();
    watch.cancel(false);
    body.release();
    releases.forEach(Runnable::run);
  }

  private static HttpError tooLarge(int limit) {
    return new HttpError(
        413, "payload_too_large", "the body is larger than max_message_size, " + limit + " bytes");
  }
}
