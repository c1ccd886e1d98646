package dev.warren.management.live;

import dev.warren.broker.access.Action;
import dev.warren.broker.client.Channel;
import dev.warren.broker.client.Session;
import dev.warren.broker.login.Resource;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.management.http.Caller;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.messages.OneShotChannel;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import io.netty.buffer.Unpooled;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Sends a message through the queue {@code aliveness-test}, as RabbitMQ 3 does. */
final class AlivenessCheck {
  private static final String QUEUE = "aliveness-test";
  private static final long WAIT_SECONDS = 10;

  private AlivenessCheck() {}

  static void declare(Routes routes) {
    routes
        .get("/api/aliveness-test/:vhost", Rule.MANAGEMENT.seeingVhost())
        .async(AlivenessCheck::test);
  }

  private static CompletableFuture<Response> test(Request request) {
    Caller caller = request.caller();
    VirtualHost vhost = request.vhost();
    String closedReason = request.broker().services().runtime().closedBecause();
    // RabbitMQ 4 sends nothing, so its users' probes may have no permissions.
    if (closedReason != null
        || !caller.may(vhost, Action.CONFIGURE, Resource.QUEUE, QUEUE)
        || !caller.may(vhost, Action.READ, Resource.QUEUE, QUEUE)
        || !caller.may(vhost, Action.WRITE, Resource.EXCHANGE, "amq.default")) {
      return CompletableFuture.completedFuture(HealthAnswer.of(closedReason));
    }
    return request.inSession(
        session -> roundTrip(session).orTimeout(WAIT_SECONDS, TimeUnit.SECONDS));
  }

  private static CompletableFuture<Response> roundTrip(Session session) {
    String alarm = session.alarm();
    if (alarm != null) {
      return CompletableFuture.completedFuture(HealthAnswer.of("publishers are blocked: " + alarm));
    }
    Channel channel = new OneShotChannel(session).channel();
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
        .thenApply(found -> HealthAnswer.of(found ? null : "the test message did not come back"));
  }
}
