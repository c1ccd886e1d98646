package dev.warren.federation.endpoint;

import dev.warren.codec.FieldTable;
import dev.warren.codec.Method;
import dev.warren.codec.ReplyCode;
import dev.warren.federation.definition.BrokerUri;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a virtual host of a broker. It and its channels belong to their link's event
 * loop: they are called there, and their futures complete there.
 */
public interface Endpoint {
  BrokerUri uri();

  /** What the broker says of itself. This broker gives only its {@code cluster_name}. */
  FieldTable serverProperties();

  /** The name of the broker's cluster. */
  default String site() {
    String name = serverProperties().text("cluster_name");
    return name == null ? "" : name;
  }

  /** Whether the broker is a Warren, which numbers what links consume and publish. */
  boolean numbersLinks();

  /** Why the broker takes no publishes for now, or null. */
  @Nullable String blockedReason();

  CompletableFuture<LinkChannel> openChannel();

  /** Sends a request on a channel of its own, so that a refusal closes nothing else. */
  default CompletableFuture<Method> call(Method request) {
    return onOwnChannel(channel -> channel.call(request));
  }

  /** Declares what a passive declare does not find. What exists stays, even if it differs. */
  default CompletableFuture<Method> ensure(Method passiveDeclare, Method declare) {
    return Failures.recover(call(passiveDeclare), ReplyCode.NOT_FOUND, () -> call(declare));
  }

  /** Does some work on a channel that is closed afterwards. */
  default <T> CompletableFuture<T> onOwnChannel(Function<LinkChannel, CompletableFuture<T>> work) {
    return openChannel()
        .thenCompose(
            channel -> work.apply(channel).whenComplete((result, failure) -> channel.close()));
  }

  /**
   * Keeps a consumer without credit on a RabbitMQ queue until {@code ended} completes, and fails
   * that if anything else ends the consumer.
   */
  default void consumeNothing(String queue, CompletableFuture<Void> ended) {
    throw new UnsupportedOperationException("only another broker needs a consumer without credit");
  }

  /** Completes after {@link #close}, and fails with the reason if anything else ends it. */
  CompletableFuture<Void> closed();

  void close();
}
