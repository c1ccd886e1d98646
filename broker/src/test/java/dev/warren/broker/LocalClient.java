package dev.warren.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.warren.broker.client.Channel;
import dev.warren.broker.client.Session;
import dev.warren.broker.session.ChannelListener;
import dev.warren.broker.session.SessionListener;
import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/** A session with one confirming channel, driven as a protocol would, behind calls that block. */
public final class LocalClient {
  private final ScheduledExecutorService loop;
  private final Session session;
  private final Channel channel;
  private final Map<String, Address> addresses = new HashMap<>();
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  private CompletableFuture<Boolean> confirm = new CompletableFuture<>();
  private String fetched = "";
  private BasicProperties properties = BasicProperties.EMPTY;

  LocalClient(Broker broker, String user, String vhost, ScheduledExecutorService loop) {
    this.loop = loop;
    var listener = new Listener();
    session = inLoop(() -> completedFuture(listener.open(broker, user, vhost)));
    channel = call(() -> completedFuture(session.openChannel(1, listener)));
    channel.selectConfirms();
  }

  /** Gives all later messages these headers. */
  public void setHeaders(FieldTable headers) {
    properties = BasicProperties.EMPTY.withHeaders(headers);
  }

  /** Returns whether the message was confirmed. */
  public boolean publish(String exchange, String key, String body) {
    return publish(exchange, key, body, false);
  }

  public boolean publish(String exchange, String key, String body, boolean mandatory) {
    return call(publishing(exchange, key, body, mandatory));
  }

  /** Returns once the session has been flushed. */
  public void sendWithoutWaiting(String queue, String body) {
    call(() -> completedFuture(publishing("", queue, body, false).get().isDone()));
  }

  private Supplier<CompletableFuture<Boolean>> publishing(
      String exchange, String key, String body, boolean mandatory) {
    // The same object each time, so that the channel uses its cached route.
    Address address =
        addresses.computeIfAbsent(exchange + "/" + key, k -> new Address(exchange, Octets.of(key)));
    byte[] bytes = body.getBytes(UTF_8);
    return () -> {
      confirm = new CompletableFuture<>();
      channel.publish(
          address,
          mandatory,
          new Content()
              .properties(properties)
              .body(Unpooled.wrappedBuffer(bytes), 0, bytes.length));
      return confirm;
    };
  }

  public void send(String queue, String... bodies) {
    for (String body : bodies) {
      if (!publish("", queue, body)) {
        throw new AssertionError(queue + " refused " + body);
      }
    }
  }

  public List<String> drain(String queue) {
    List<String> bodies = new ArrayList<>();
    while (call(() -> channel.get(queue, true))) {
      bodies.add(fetched);
    }
    return bodies;
  }

  /** Deliveries become events, and are never acknowledged. */
  public void consume(String queue) {
    call(() -> channel.consume(queue, "", false, false, FieldTable.EMPTY));
  }

  /** As {@link #consume}, for a link: an event {@code #sender/number} comes before each run. */
  public void consumeAs(String link, String queue, int prefetch) {
    FieldTable arguments = FieldTable.EMPTY.with(LinkMethod.CONSUMER_ARGUMENT, FieldValue.of(link));
    call(
        () -> {
          channel.qos(prefetch, false);
          return channel.consume(queue, "", false, false, arguments);
        });
  }

  public void ack(long tag) {
    call(
        () -> {
          channel.ack(tag, true);
          return completedFuture(tag);
        });
  }

  public void number(long sender, long first, String queue) {
    call(() -> channel.number(sender, first, queue));
  }

  public void releaseReserved(String queue) {
    call(() -> session.queues().releaseReserved(queue).thenApply(done -> queue));
  }

  public long ready(String queue) {
    return call(() -> session.queues().inspect(queue)).messages();
  }

  /** Waits for a delivery's body, or for the reason that channel or session was closed. */
  public String nextEvent() throws InterruptedException {
    String event = events.poll(30, SECONDS);
    if (event == null) {
      throw new AssertionError("nothing happened");
    }
    return event;
  }

  public void close() {
    call(() -> session.close(false));
  }

  private <T> T call(Supplier<CompletableFuture<T>> action) {
    return inLoop(
        () -> {
          CompletableFuture<T> result = action.get();
          session.flush();
          return result;
        });
  }

  private <T> T inLoop(Supplier<CompletableFuture<T>> action) {
    try {
      return completedFuture(action).thenComposeAsync(Supplier::get, loop).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof AmqpException refusal ? refusal : e;
    }
  }

  private static String text(Message message) {
    return message.body().toString(message.bodyOffset(), message.bodySize(), UTF_8);
  }

  private final class Listener implements SessionListener, ChannelListener {
    private Session opened;

    Session open(Broker broker, String user, String vhost) {
      opened = broker.connect(broker.authenticator().actingFor(user), vhost, loop, this);
      return opened;
    }

    @Override
    public void caughtUp() {
      opened.deliveriesSent();
      opened.flush();
    }

    @Override
    public void forcedClose(AmqpException reason) {
      var unused = opened.close(false).thenRun(() -> events.add("session: " + reason.replyText()));
    }

    @Override
    public void failed(AmqpException reason) {
      var unused = channel.close().thenRun(() -> events.add("channel: " + reason.replyText()));
    }

    @Override
    public void deliver(Octets consumerTag, long tag, boolean redelivered, Message message) {
      events.add(text(message));
    }

    @Override
    public void numbered(long sender, long first) {
      events.add("#" + sender + "/" + first);
    }

    @Override
    public void fetched(long tag, boolean redelivered, Message message, long ready) {
      fetched = text(message);
    }

    @Override
    public void confirmed(long first, long last) {
      confirm.complete(true);
    }

    @Override
    public void refused(long publish) {
      confirm.complete(false);
    }

    @Override
    public void returned(Address address, Content content) {
      events.add("returned");
    }

    @Override
    public void cancelled(String consumerTag) {
      // Comes before or after the session's close when a virtual host is deleted.
    }
  }

  /** Makes this session a mesh link from another site. */
  public void greet(Octets greeting) {
    call(() -> session.answerMesh(greeting));
  }
}
