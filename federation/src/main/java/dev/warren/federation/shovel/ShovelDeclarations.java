package dev.warren.federation.shovel;

import dev.warren.broker.policy.Policies;
import dev.warren.codec.ExchangeMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.pump.Pump;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a shovel declares at one end, with every queue's name filled in.
 *
 * @param lastQueue the one declared last, or empty
 * @param buffers the queues that the shovel has named, and owns
 */
record ShovelDeclarations(List<Method> methods, String lastQueue, List<String> buffers) {

  /**
   * Builds the source's declarations. A server-named queue would die with its connection, so it
   * becomes a durable buffer queue.
   */
  static ShovelDeclarations ofSource(ShovelSpec.Source source, LinkId shovel, String identity) {
    List<Method> given = new ArrayList<>(source.declarations());
    if (source.exchange() != null) {
      FieldTable arguments = source.queueArguments();
      given.add(durable("", arguments == null ? FieldTable.EMPTY : arguments));
      // AMQP does not tell an exchange's type, and at a topic exchange a blank key takes nothing.
      String key = source.exchangeKey();
      for (String each : key.isBlank() ? List.of(key, "#") : List.of(key)) {
        given.add(new QueueMethod.Bind("", source.exchange(), each, false, FieldTable.EMPTY));
      }
    }
    return of(given, shovel, identity);
  }

  static ShovelDeclarations of(List<Method> given, LinkId shovel, String identity) {
    List<Method> methods = new ArrayList<>();
    List<String> buffers = new ArrayList<>();
    String last = "";
    for (Method method : given) {
      if (method instanceof QueueMethod.Declare declare && declare.queue().isEmpty()) {
        last =
            shovel.queueName("shovel.", identity) + (buffers.isEmpty() ? "" : "." + buffers.size());
        buffers.add(last);
        methods.add(durable(last, bufferArguments(declare.arguments())));
      } else if (method instanceof QueueMethod.Bind bind && bind.queue().isEmpty()) {
        methods.add(
            new QueueMethod.Bind(
                last, bind.exchange(), bind.routingKey(), false, bind.arguments()));
      } else {
        last = method instanceof QueueMethod.Declare declare ? declare.queue() : last;
        methods.add(method);
      }
    }
    return new ShovelDeclarations(methods, last, buffers);
  }

  /**
   * Makes a buffer a quorum queue, which both brokers replicate, and lifts the delivery limit of 20
   * that would drop messages.
   */
  private static FieldTable bufferArguments(FieldTable given) {
    FieldTable arguments = given.with(Policies.PURPOSE, FieldValue.of(Shovels.KIND));
    boolean classicOnly = given.get("x-max-priority") != null || given.get("x-queue-mode") != null;
    if (given.get("x-queue-type") != null || classicOnly) {
      return arguments;
    }
    arguments = arguments.with("x-queue-type", FieldValue.of("quorum"));
    return given.get("x-delivery-limit") != null
        ? arguments
        : arguments.with("x-delivery-limit", FieldValue.of(Integer.MAX_VALUE));
  }

  private static QueueMethod.Declare durable(String queue, FieldTable arguments) {
    return new QueueMethod.Declare(queue, false, true, false, false, false, arguments);
  }

  /** A buffer that exists is kept with its messages, even if its arguments were edited. */
  CompletableFuture<?> sendTo(Endpoint endpoint) {
    CompletableFuture<?> sent = CompletableFuture.completedFuture(null);
    for (Method method : methods) {
      sent =
          sent.thenCompose(
              before ->
                  method instanceof QueueMethod.Declare declare && buffers.contains(declare.queue())
                      ? ensureQueue(endpoint, declare.queue(), declare.arguments())
                      : endpoint.call(method));
    }
    return sent;
  }

  /** A buffer is a stream only if its arguments say so. */
  boolean mayBeStream(String queue) {
    return methods.stream()
        .noneMatch(
            method ->
                method instanceof QueueMethod.Declare declare
                    && buffers.contains(queue)
                    && declare.queue().equals(queue)
                    && !"stream".equals(declare.arguments().text("x-queue-type")));
  }

  /** The bindings that are in place once all of these have been sent. */
  List<Method> bindings() {
    List<Method> kept = new ArrayList<>();
    for (Method method : methods) {
      if (method instanceof QueueMethod.Bind || method instanceof ExchangeMethod.Bind) {
        kept.add(method);
      } else {
        kept.removeIf(bind -> unbinding(bind).equals(method));
      }
    }
    return kept;
  }

  Map<String, List<Method>> unbindingsOfBuffers() {
    Map<String, List<Method>> byBuffer = new HashMap<>();
    for (String buffer : buffers) {
      byBuffer.put(
          buffer,
          bindings().stream()
              .filter(each -> each instanceof QueueMethod.Bind bind && bind.queue().equals(buffer))
              .map(ShovelDeclarations::unbinding)
              .toList());
    }
    return byBuffer;
  }

  /** What undoes one of {@link #bindings}. */
  private static Method unbinding(Method binding) {
    if (binding instanceof ExchangeMethod.Bind b) {
      return new ExchangeMethod.Unbind(
          b.destination(), b.source(), b.routingKey(), false, b.arguments());
    }
    QueueMethod.Bind b = (QueueMethod.Bind) binding;
    return new QueueMethod.Unbind(b.queue(), b.exchange(), b.routingKey(), b.arguments());
  }

  /** Finds a queue, or makes it if there are arguments for that. Completes with a declare-ok. */
  static CompletableFuture<Method> ensureQueue(
      Endpoint endpoint, String queue, @Nullable FieldTable arguments) {
    return arguments == null
        ? endpoint.call(Pump.passiveDeclare(queue))
        : endpoint.ensure(Pump.passiveDeclare(queue), durable(queue, arguments));
  }

  /** What removes the buffers, and their bindings, that a successor's declarations do not have. */
  ShovelDeclarations undoneFor(ShovelDeclarations next) {
    List<Method> undoing = new ArrayList<>();
    for (Method method : methods) {
      if (method instanceof QueueMethod.Bind bind
          && next.buffers.contains(bind.queue())
          && !next.methods.contains(bind)) {
        undoing.add(unbinding(bind));
      }
    }
    buffers.stream()
        .filter(buffer -> !next.buffers.contains(buffer))
        .forEach(buffer -> undoing.add(new QueueMethod.Delete(buffer, false, false, false)));
    return new ShovelDeclarations(undoing, "", List.of());
  }
}
