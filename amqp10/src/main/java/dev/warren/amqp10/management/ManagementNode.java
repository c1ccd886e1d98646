package dev.warren.amqp10.management;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.message.FieldValues;
import dev.warren.broker.client.Session;
import dev.warren.broker.declaring.QueueCounts;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldValue;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueDefinition;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Answers management requests with the paths, fields and status codes that RabbitMQ's clients
 * expect.
 */
public final class ManagementNode {
  private final Session session;
  private final Function<String, CompletableFuture<?>> renewal;

  /** {@code renewal} replaces the connection's token. */
  public ManagementNode(Session session, Function<String, CompletableFuture<?>> renewal) {
    this.session = session;
    this.renewal = renewal;
  }

  /** Completes with the encoded reply. Only a missing permission fails, as in RabbitMQ. */
  public CompletableFuture<ByteBuf> answer(ManagementRequest request) {
    return CompletableFuture.completedFuture(request)
        .thenCompose(this::route)
        .exceptionallyCompose(
            failure ->
                Futures.cause(failure) instanceof AmqpException refusal
                        && !Amqp10Exception.isMissingPermission(refusal)
                    ? CompletableFuture.completedFuture(
                        request.reply(
                            statusOf(request, refusal), out -> out.string(refusal.detail())))
                    : CompletableFuture.failedFuture(failure));
  }

  private static int statusOf(ManagementRequest request, AmqpException refusal) {
    return switch (refusal.code()) {
      case NOT_FOUND -> request.target.startsWith("/queues/") ? 404 : 400;
      case ACCESS_REFUSED -> 403;
      case PRECONDITION_FAILED ->
          request.method.equals("PUT") && !(refusal instanceof Amqp10Exception) ? 409 : 400;
      case INTERNAL_ERROR -> 503;
      default -> 400;
    };
  }

  private CompletableFuture<ByteBuf> route(ManagementRequest request) {
    List<String> path = new ArrayList<>(request.path());
    String item = path.size() < 2 ? "" : path.set(1, "*");
    BindingRequests bindings = new BindingRequests(session, request);
    return switch (request.method + " /" + String.join("/", path)) {
      case "GET /queues/*" ->
          session
              .queues()
              .inspect(nameIn(item))
              .thenApply(counts -> describe(request, 200, counts));
      case "PUT /queues/*" -> declareQueue(request, nameIn(item));
      case "DELETE /queues/*" ->
          session
              .queues()
              .delete(nameIn(item), false, false)
              .thenApply(count -> counted(request, count));
      case "DELETE /queues/*/messages" ->
          session.queues().purge(nameIn(item)).thenApply(count -> counted(request, count));
      case "PUT /exchanges/*" -> declareExchange(request, nameIn(item));
      case "DELETE /exchanges/*" ->
          session.exchanges().delete(nameIn(item), false).thenApply(done -> request.done());
      case "GET /bindings" -> CompletableFuture.completedFuture(bindings.list());
      case "POST /bindings" -> bindings.bind().thenApply(done -> request.done());
      case "DELETE /bindings/*" -> bindings.unbind(item).thenApply(done -> request.done());
      default -> {
        if (!request.method.equals("PUT") || !request.target.equals("/auth/tokens")) {
          throw Amqp10Exception.invalid("unknown request " + request.method + " " + request.target);
        }
        yield renewal.apply(request.body.octets().text()).thenApply(done -> request.done());
      }
    };
  }

  private static String nameIn(String segment) {
    return ManagementRequest.name(ManagementRequest.decode(segment));
  }

  private CompletableFuture<ByteBuf> declareQueue(ManagementRequest request, String name) {
    request.allowOnly("queue", "durable", "exclusive", "auto_delete", "arguments");
    if (name.isEmpty()) {
      throw Amqp10Exception.invalid("declare queue with empty name not allowed");
    }
    int status = session.context().vhost.queue(name) == null ? 201 : 200;
    return session
        .queues()
        .declare(
            name,
            request.flag("durable", true),
            request.flag("exclusive", false),
            request.flag("auto_delete", false),
            request.arguments())
        .thenApply(counts -> describe(request, status, counts));
  }

  private CompletableFuture<ByteBuf> declareExchange(ManagementRequest request, String name) {
    request.allowOnly("exchange", "type", "durable", "auto_delete", "internal", "arguments");
    return session
        .exchanges()
        .declare(
            name,
            Objects.requireNonNullElse(request.text("type"), "direct"),
            request.flag("durable", true),
            request.flag("auto_delete", false),
            request.flag("internal", false),
            request.arguments())
        .thenApply(done -> request.done());
  }

  private static ByteBuf counted(ManagementRequest request, long messages) {
    return request.reply(
        200,
        out -> {
          int map = out.beginMap();
          out.string("message_count").ulong(messages).end(map, 2);
        });
  }

  private ByteBuf describe(ManagementRequest request, int status, QueueCounts counts) {
    Queue found = session.context().vhost.queue(counts.name());
    if (found == null) {
      throw Refusals.noQueue(session.context().vhost.name(), counts.name());
    }
    QueueDefinition queue = found.definition();
    Nodes nodes = session.context().services.runtime().nodes();
    List<String> holders = nodes.holders(queue.shard());
    String type = queue.type().wireName();
    return request.reply(
        status,
        out -> {
          int map = out.beginMap();
          out.string("name")
              .string(queue.name())
              .string("vhost")
              .string(queue.vhost())
              .string("type")
              .string(type)
              .string("durable")
              .bool(queue.durable())
              .string("auto_delete")
              .bool(queue.autoDelete())
              .string("exclusive")
              .bool(queue.owner() != null)
              .string("message_count")
              .ulong(counts.messages())
              .string("consumer_count")
              .uint(counts.consumers())
              .string("leader")
              .string(holders.isEmpty() ? nodes.self() : holders.get(0))
              .string("replicas")
              .strings(holders.isEmpty() ? List.of(nodes.self()) : holders);
          FieldValues.writeArguments(
              out.string("arguments"), queue.arguments().with("x-queue-type", FieldValue.of(type)));
          out.end(map, 22);
        });
  }
}
