package dev.warren.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.broker.Broker;
import dev.warren.broker.client.Channel;
import dev.warren.broker.client.Session;
import dev.warren.broker.node.BrokerOptions;
import dev.warren.broker.node.ClientLimits;
import dev.warren.broker.session.ChannelListener;
import dev.warren.broker.session.SessionListener;
import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/** A member of a cluster in this process, and one client of it whose calls block. */
final class LiveNode implements SessionListener, ChannelListener {
  static final String USER = "user";

  final Broker broker;

  /** What would have ended its process. */
  final CompletableFuture<Throwable> failure = new CompletableFuture<>();

  final CompletableFuture<String> clientClosed = new CompletableFuture<>();
  private final ScheduledExecutorService loop = Executors.newSingleThreadScheduledExecutor();
  private final List<String> fetched = new ArrayList<>();
  private Session session;
  private Channel channel;

  LiveNode(ClusterOptions cluster, Path directory) throws IOException {
    var limits = new ClientLimits(1 << 20, 600_000, QueueType.CLASSIC);
    var options = new BrokerOptions(cluster.name(), directory, 1, limits, 0, Long.MAX_VALUE);
    broker = Broker.open(options, resources -> Cluster.join(cluster, resources), failure::complete);
  }

  void connect() {
    call(
        () -> {
          session = broker.connect(broker.authenticator().actingFor(USER), "/", loop, this);
          channel = session.openChannel(1, this);
          channel.selectTransactions();
          return CompletableFuture.completedFuture(null);
        });
  }

  void declare(String queue, int copies) {
    FieldTable arguments = FieldTable.builder().put("x-quorum-initial-group-size", copies).build();
    call(() -> session.queues().declare(queue, true, false, false, arguments));
  }

  void send(String queue, String body) {
    byte[] bytes = body.getBytes(UTF_8);
    Content content =
        new Content()
            .properties(BasicProperties.EMPTY)
            .body(Unpooled.wrappedBuffer(bytes), 0, bytes.length);
    call(
        () -> {
          channel.publish(new Address("", Octets.of(queue)), false, content);
          return channel.commit();
        });
  }

  List<String> drain(String queue) {
    fetched.clear();
    for (boolean more = true; more; ) {
      more = call(() -> channel.get(queue, true));
    }
    return List.copyOf(fetched);
  }

  void stop() throws IOException {
    broker.close();
    loop.shutdown();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed at once.
  private <T> T call(Supplier<CompletableFuture<T>> action) {
    return CompletableFuture.supplyAsync(
            () -> {
              CompletableFuture<T> result = action.get();
              session.flush();
              return result;
            },
            loop)
        .thenCompose(result -> result)
        .join();
  }

  @Override
  public void caughtUp() {
    session.deliveriesSent();
    session.flush();
  }

  @Override
  public void forcedClose(AmqpException reason) {
    var unused = session.close(true).thenRun(() -> clientClosed.complete(reason.replyText()));
  }

  @Override
  public void fetched(long tag, boolean redelivered, Message message, long ready) {
    fetched.add(message.body().toString(message.bodyOffset(), message.bodySize(), UTF_8));
  }

  @Override
  public void failed(AmqpException reason) {
    failure.complete(reason);
  }

  // It neither consumes nor asks for confirms or returns.

  @Override
  public void deliver(Octets consumerTag, long tag, boolean redelivered, Message message) {}

  @Override
  public void confirmed(long first, long last) {}

  @Override
  public void refused(long publish) {}

  @Override
  public void returned(Address address, Content content) {}

  @Override
  public void cancelled(String consumerTag) {}
}
