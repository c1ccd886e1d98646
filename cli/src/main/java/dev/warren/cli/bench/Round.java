package dev.warren.cli.bench;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.ConfirmMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Method;
import dev.warren.codec.Octets;
import dev.warren.codec.QueueMethod;
import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.RemoteDialer;
import dev.warren.queues.message.Address;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;

/**
 * Runs a benchmark workload once, on queues that it creates and deletes. The caller's thread waits,
 * while one event loop drives a connection for each publisher and consumer.
 */
final class Round implements AutoCloseable {
  private static final long TIMEOUT_S = 60;
  private static final long POLL_MS = 5;
  private static final long PACE_NS = 100_000;
  private static final String FANOUT_EXCHANGE = "amq.direct";

  final Workload workload;
  final ScheduledExecutorService loop;

  private final RemoteDialer dialer;
  private final BrokerUri uri;
  private final boolean amqp10;

  private final String name = "warren-bench-" + UUID.randomUUID();
  private final CompletableFuture<Void> failed;
  private final List<Endpoint> connections = new ArrayList<>();
  private final List<String> queues = new ArrayList<>();
  private final List<Sender> senders = new ArrayList<>();
  private final Histogram latenciesUs = new Histogram(3);
  private volatile boolean closing;
  private long delivered;
  private long lastDeliveryNs;

  /** Ends early if {@code failed} is completed with a failure. */
  Round(
      RemoteDialer dialer,
      BrokerUri uri,
      Workload workload,
      boolean amqp10,
      CompletableFuture<Void> failed) {
    this.amqp10 = amqp10;

    this.dialer = dialer;
    this.loop = dialer.loop();
    this.uri = uri;
    this.workload = workload;

    this.failed = failed;
  }

  Result run(Duration warmUp, Duration counted) throws IOException {
    LinkChannel admin = open(uri);
    if (workload.isShortLived()) {
      passOneByOne(admin, warmUp);
      return new Result(passOneByOne(admin, counted), latenciesUs);
    }
    for (int i = 0; i < workload.queues(); i++) {
      declare(admin, name + "-" + i);
    }
    for (String queue : workload.fanout() ? List.of(name) : queues) {
      LinkChannel channel =
          openFor(
              workload.fanout()
                  ? "/exchanges/" + FANOUT_EXCHANGE + "/" + queue
                  : "/queues/" + queue);
      if (workload.confirms() > 0) {
        call(channel, new ConfirmMethod.Select(false));
      }
      senders.add(
          new Sender(
              this,
              channel,
              new Address(workload.fanout() ? FANOUT_EXCHANGE : "", Octets.of(queue))));
    }
    if (workload.rate() > 0) {
      pace();
    }
    return workload.records() > 0 ? replay() : flow(warmUp, counted);
  }

  /**
   * Wakes the publishers from a thread, since the loop's millisecond timers would add to every
   * latency.
   */
  private void pace() {
    Thread pacer =
        new Thread(
            () -> {
              while (!closing) {
                LockSupport.parkNanos(PACE_NS);
                loop.execute(() -> senders.forEach(Sender::wake));
              }
            },
            "warren-bench-pacer");
    pacer.setDaemon(true);
    pacer.start();
  }

  private void declare(LinkChannel admin, String queue) throws IOException {
    FieldTable arguments = workload.queueArguments();
    queues.add(queue);
    call(admin, new QueueMethod.Declare(queue, false, true, false, false, false, arguments));
    if (workload.fanout()) {
      call(admin, new QueueMethod.Bind(queue, FANOUT_EXCHANGE, name, false, FieldTable.EMPTY));
    }
  }

  private Result flow(Duration warmUp, Duration counted) throws IOException {
    subscribe();
    onLoop(() -> senders.forEach(sender -> sender.start(Long.MAX_VALUE)));

    pause(warmUp);
    onLoop(latenciesUs::reset);
    long startNs = System.nanoTime();
    long before = ask(() -> delivered);
    pause(counted);
    Result result =
        ask(
            () ->
                new Result(
                    rate(delivered - before, System.nanoTime() - startNs), latenciesUs.copy()));
    onLoop(() -> senders.forEach(Sender::stop));
    awaitDone();
    return result;
  }

  /** Returns how many messages a second short-lived clients have passed. */
  private double passOneByOne(LinkChannel channel, Duration time) throws IOException {
    var client = new ShortLivedClient(dialer, uri, workload);
    long startNs = System.nanoTime();
    long passed = 0;
    for (; System.nanoTime() - startNs < time.toNanos(); passed++) {
      String queue = name + "-" + delivered++;
      if (workload.shape() == Workload.Shape.CONNECTION_PER_MESSAGE) {
        await(() -> client.passOneOnNewConnection(queue));
      } else {
        // Listed meanwhile, so that an interrupted round deletes it.
        queues.add(queue);
        await(() -> client.passOne(channel, queue));
        queues.clear();
      }
    }
    return rate(passed, System.nanoTime() - startNs);
  }

  private Result replay() throws IOException {
    onLoop(() -> senders.forEach(sender -> sender.start(workload.records())));
    awaitDone();
    long startNs = subscribe();
    awaitDone();
    return ask(() -> new Result(rate(delivered, lastDeliveryNs - startNs), latenciesUs));
  }

  private static double rate(long messages, long nanos) {
    return messages * 1e9 / nanos;
  }

  /** Returns when the first consumer was asked for. */
  private long subscribe() throws IOException {
    FieldTable arguments =
        workload.isStream()
            ? FieldTable.builder().put("x-stream-offset", "first").build()
            : FieldTable.EMPTY;
    List<LinkChannel> channels = new ArrayList<>();
    for (int i = 0; i < queues.size(); i++) {
      LinkChannel channel = openFor("/queues/" + queues.get(i));
      Sender sender = senders.get(workload.fanout() ? 0 : i);
      onLoop(() -> channel.listen(sender.newReceiver(channel)));
      call(channel, new BasicMethod.Qos(0, workload.prefetch(), false));
      channels.add(channel);
    }
    long startNs = System.nanoTime();
    for (int i = 0; i < queues.size(); i++) {
      call(
          channels.get(i),
          new BasicMethod.Consume(
              queues.get(i), name, false, workload.autoAck(), false, false, arguments));
    }
    return startNs;
  }

  void delivered(long dueNs) {
    delivered++;
    if (workload.rate() > 0 && workload.records() == 0) {
      latenciesUs.recordValue(Math.max(0, System.nanoTime() - dueNs) / 1_000);
    } else if (delivered == (long) workload.records() * queues.size()) {
      lastDeliveryNs = System.nanoTime();
    }
  }

  void fail(Throwable reason) {
    failed.completeExceptionally(reason);
  }

  /** Waits until every message is confirmed and delivered, and fails if progress stops. */
  private void awaitDone() throws IOException {
    long progress = -1;
    long sinceNs = 0;
    while (!ask(() -> senders.stream().allMatch(Sender::isDone))) {
      long now = ask(() -> delivered + senders.stream().mapToLong(Sender::sent).sum());
      if (now != progress) {
        progress = now;
        sinceNs = System.nanoTime();
      } else if (System.nanoTime() - sinceNs > TimeUnit.SECONDS.toNanos(TIMEOUT_S)) {
        throw new IOException("messages or confirms are still missing after " + TIMEOUT_S + " s");
      }
      pause(Duration.ofMillis(POLL_MS));
    }
  }

  /** Queues are declared and deleted over AMQP 0-9-1, whichever protocol the messages take. */
  private LinkChannel openFor(String address) throws IOException {
    return open(amqp10 ? uri.overAmqp10(address) : uri);
  }

  private LinkChannel open(BrokerUri broker) throws IOException {
    Endpoint connection = await(() -> dialer.connect(broker, name));
    connections.add(connection);
    LinkChannel channel = await(connection::openChannel);
    Futures.whenDone(
        channel.closed(),
        (done, failure) -> {
          if (failure != null && !closing) {
            fail(failure);
          }
        });
    return channel;
  }

  private void call(LinkChannel channel, Method method) throws IOException {
    await(() -> channel.call(method));
  }

  private void pause(Duration time) throws IOException {
    join(
        new CompletableFuture<Boolean>()
            .completeOnTimeout(true, time.toMillis(), TimeUnit.MILLISECONDS));
  }

  private void onLoop(Runnable task) throws IOException {
    join(CompletableFuture.runAsync(task, loop).thenApply(done -> true));
  }

  private <T> T ask(Supplier<T> question) throws IOException {
    return join(CompletableFuture.supplyAsync(question, loop));
  }

  private <T> T await(Supplier<CompletableFuture<T>> request) throws IOException {
    return join(start(request));
  }

  private <T> CompletableFuture<T> start(Supplier<CompletableFuture<T>> request) {
    return CompletableFuture.completedFuture(request)
        .thenComposeAsync(Supplier::get, loop)
        .orTimeout(TIMEOUT_S, TimeUnit.SECONDS);
  }

  private <T> T join(CompletableFuture<T> result) throws IOException {
    try {
      CompletableFuture.anyOf(failed, result).join();
      return result.join();
    } catch (CompletionException e) {
      throw Failures.at(uri, e);
    }
  }

  /** Deletes the queues over a new connection, since a failure may have ended the others. */
  @Override
  public void close() throws IOException {
    closing = true;
    try {
      // A blocked or busy connection may not answer its close, and is then cut.
      for (Endpoint connection : connections) {
        start(
                () -> {
                  connection.close();
                  return connection.closed();
                })
            .exceptionally(failure -> null)
            .join();
      }
      if (!queues.isEmpty()) {
        Endpoint cleanup = start(() -> dialer.connect(uri, name)).join();
        for (String queue : queues) {
          start(() -> cleanup.call(new QueueMethod.Delete(queue, false, false, false))).join();
        }
        loop.execute(cleanup::close);
        cleanup.closed().join();
      }
    } catch (CompletionException e) {
      throw Failures.at("cannot delete the queues " + name + "-*", e);
    }
  }
}
