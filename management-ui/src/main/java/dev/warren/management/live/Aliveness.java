package dev.warren.management.live;

import dev.warren.broker.access.Action;
import dev.warren.broker.client.Channel;
import dev.warren.broker.client.Session;
import dev.warren.broker.message.Address;
import dev.warren.broker.message.Content;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.management.http.Answer;
import dev.warren.management.http.Caller;
import dev.warren.management.http.Request;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.messages.Errand;
import io.netty.buffer.Unpooled;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Sends a message through the queue {@code aliveness-test}, as RabbitMQ 3 does. */
final class Aliveness {
  private static final String QUEUE = "aliveness-test";
  private static final long WAIT_SECONDS = 10;

  private Aliveness() {}

  static void declare(Routes routes) {
    routes.get("/api/aliveness-test/:vhost", Rule.MANAGEMENT.seeingVhost()).async(Aliveness::test);
  }

  private static CompletableFuture<Answer> test(Request request) {
    Caller caller = request.caller();
    VirtualHost vhost = request.vhost();
    String closure = request.broker().services().backbone().closedBecause();
    // RabbitMQ 4 sends nothing, so its users' probes may have no permissions.
    if (closure != null
        || !caller.may(vhost, Action.CONFIGURE, QUEUE)
        || !caller.may(vhost, Action.READ, QUEUE)
        || !caller.may(vhost, Action.WRITE, "amq.default")) {
      return CompletableFuture.completedFuture(Verdict.of(closure));
    }
    return request.inSession(
        session -> roundTrip(session).orTimeout(WAIT_SECONDS, TimeUnit.SECONDS));
  }

  private static CompletableFuture<Answer> roundTrip(Session session) {
    String alarm = session.alarm();
    if (alarm != null) {
      return CompletableFuture.completedFuture(Verdict.of("publishers are blocked: " + alarm));
    }
    Channel channel = new Errand(session).channel();
    return session
        .queues()
        .declare(QUEUE, false, false, false, FieldTable.EMPTY)
        .thenCompose(
            declared -> {
              Content empty =
                  new Content().properties(BasicProperties.EMPTY).body(Unpooled.EMPTY_BUFFER, 0, 0);
              channel.publish(new Address("", Octets.of(QUEUE)), false, empty);
              return channel.get(QUEUE, true);
            })
        .thenApply(found -> Verdict.of(found ? null : "the test message did not come back"));
  }
}
