package dev.warren.federation.link;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.pump.Pump;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records the queues that a link has made at its sources, and removes them once the link has left
 * them, so that none fills for ever. The record outlasts restarts.
 */
public final class SourceCleanup {
  private static final Logger LOG = LoggerFactory.getLogger(SourceCleanup.class);
  private static final String QUEUE = "queue ";
  private static final String NO_LOGIN = "withoutLogin";
  private static final String GONE = "gone";
  private static final Duration GIVE_UP_AFTER = Duration.ofDays(30);
  private static final long RETRY_MS = 60_000;

  private final Attempt attempt;
  private final LinkId link;
  private final LinkState state;
  private final boolean isFromFile;
  private Set<String> kept = Set.of();
  private boolean warned;

  SourceCleanup(Attempt attempt, Link owner) {
    this.attempt = attempt;
    this.link = owner.id();
    this.isFromFile = !owner.urisFromFiles().isEmpty();
    this.state = new LinkState(attempt.broker(), link, attempt.loop());
  }

  /**
   * Notes the queues that the link uses now.
   *
   * @param unbindings for each queue, what stops it from filling
   * @param comesBack whether the link can vanish without being deleted, and then return
   */
  public CompletableFuture<Void> use(
      Endpoint source,
      List<BrokerUri> uris,
      String author,
      Map<String, List<Method>> unbindings,
      boolean comesBack) {
    // The data directory is no place for a password that the node's files keep elsewhere.
    boolean secret = isFromFile && uris.stream().anyMatch(BrokerUri::hasSecret);
    Map<String, JsonNode> current = new HashMap<>();
    unbindings.forEach(
        (queue, methods) -> {
          ObjectNode entry =
              JsonNodeFactory.instance
                  .objectNode()
                  .put("queue", queue)
                  .put("author", author)
                  .put("comesBack", comesBack)
                  .put(NO_LOGIN, secret);
          uris.stream()
              .map(uri -> secret ? uri.shown() : uri.withSecrets())
              .forEach(entry.putArray("uris")::add);
          methods.stream().map(SourceCleanup::encode).forEach(entry.putArray("unbindings")::add);
          current.put(
              QUEUE + OtherNodes.text(List.of(source.site(), source.uri().vhost(), queue)), entry);
        });
    // A broker that has been renamed still has the very queue that is in use.
    Predicate<JsonNode> inUse =
        entry ->
            unbindings.containsKey(entry.path("queue").asText())
                && urisOf(entry).stream().anyMatch(old -> uris.stream().anyMatch(old::isSamePlace));
    CompletableFuture<Void> saved =
        state.forget(
            name ->
                name.equals(GONE)
                    || (name.startsWith(QUEUE)
                        && !current.containsKey(name)
                        && inUse.test(state.read(name))));
    for (var entry : current.entrySet()) {
      saved = saved.thenCompose(before -> state.write(entry.getKey(), entry.getValue()));
    }
    kept = current.keySet();
    return saved;
  }

  /** Forgets a queue that is to outlast the link. */
  public CompletableFuture<Void> leaveAll() {
    return state.forget(name -> name.startsWith(QUEUE));
  }

  /** Begins to retire the queues that the link used before. Call it once the new ones are bound. */
  public void retireOthers() {
    if (attempt.isOver()) {
      return;
    }
    Futures.onFailure(
        removeEach(name -> !kept.contains(name), false),
        failure -> {
          if (!warned && !attempt.isOver()) {
            warned = true;
            LOG.warn(
                "The {} cannot retire a former queue yet: {}", link, Failures.describe(failure));
          }
          Futures.after(attempt.loop(), RETRY_MS, this::retireOthers);
        });
  }

  /** Notes that a link is gone, and forgets all of it but its queues. */
  static CompletableFuture<Void> abandon(LinkState state, boolean deleted) {
    boolean hasQueues = state.names().stream().anyMatch(name -> name.startsWith(QUEUE));
    JsonNode gone =
        JsonNodeFactory.instance
            .objectNode()
            .put("at", System.currentTimeMillis())
            .put("deleted", deleted);
    return state
        .forget(name -> !name.startsWith(QUEUE) && !name.equals(GONE))
        .thenCompose(
            forgotten ->
                hasQueues && (deleted || state.read(GONE).isMissingNode())
                    ? state.write(GONE, gone)
                    : completedFuture(null));
  }

  /** Removes a former link's queues. Fails while a source is away, and gives up after 30 days. */
  CompletableFuture<Void> removeAll() {
    JsonNode gone = state.read(GONE);
    long nowMs = System.currentTimeMillis();
    if (nowMs - gone.path("at").asLong(nowMs) > GIVE_UP_AFTER.toMillis()) {
      LOG.warn("The queues of the former {} stay at a source that has long been away", link);
      return state.forget(name -> true);
    }
    boolean deleted = gone.path("deleted").asBoolean();
    return removeEach(name -> deleted || !state.read(name).path("comesBack").asBoolean(), deleted)
        .thenCompose(removed -> state.forget(name -> true));
  }

  private CompletableFuture<Void> removeEach(Predicate<String> chosen, boolean withMessages) {
    return Futures.all(
        state.names().stream()
            .filter(name -> name.startsWith(QUEUE) && chosen.test(name))
            .map(
                name ->
                    remove(state.read(name), withMessages)
                        .thenCompose(removed -> state.forget(name::equals)))
            .toList());
  }

  private CompletableFuture<Void> remove(JsonNode entry, boolean withMessages) {
    String queue = entry.path("queue").asText();
    List<BrokerUri> uris = urisOf(entry);
    List<BrokerUri> logins =
        entry.path(NO_LOGIN).asBoolean() ? uris.stream().flatMap(this::loginsAt).toList() : uris;
    if (logins.isEmpty()) {
      return CompletableFuture.failedFuture(
          new IOException(
              "queue '%s' is left at %s, for which no shovel in the node's files has a login"
                  .formatted(queue, uris.get(0))));
    }
    return attempt
        .dial(logins, entry.path("author").asText())
        .thenCompose(
            source ->
                (withMessages ? delete(source, queue) : retire(source, queue, entry))
                    .whenComplete((done, failure) -> source.close()))
        .exceptionallyCompose(Failures::ignoreNotAllowed);
  }

  /**
   * Finds logins: a static link has all rights at this broker, and elsewhere may use any in the
   * files.
   */
  private Stream<BrokerUri> loginsAt(BrokerUri place) {
    return place.isLocal() ? Stream.of(place) : attempt.urisFromFiles().filter(place::isSamePlace);
  }

  /**
   * Unbinds a queue, and deletes it only if it is empty, since nobody asked to lose its messages.
   */
  private CompletableFuture<Void> retire(Endpoint source, String queue, JsonNode entry) {
    CompletableFuture<Void> retired =
        inspect(source, queue)
            .thenCompose(
                found ->
                    found.consumerCount() > 0
                        ? completedFuture(null)
                        : unbind(source, queue, entry));
    return Failures.recover(retired, ReplyCode.NOT_FOUND, () -> completedFuture(null));
  }

  private CompletableFuture<Void> unbind(Endpoint source, String queue, JsonNode entry) {
    return Futures.all(
            entry
                .path("unbindings")
                .valueStream()
                .map(text -> source.call(decode(text.asText())))
                .toList())
        .thenCompose(unbound -> inspect(source, queue))
        .thenCompose(
            found -> {
              if (found.messageCount() == 0) {
                return delete(source, queue);
              }
              LOG.warn(
                  "The {} has left {} messages in queue '{}' at {}",
                  link,
                  found.messageCount(),
                  queue,
                  source.uri());
              return completedFuture(null);
            });
  }

  private static CompletableFuture<QueueMethod.DeclareOk> inspect(Endpoint source, String queue) {
    return source.call(Pump.passiveDeclare(queue)).thenApply(QueueMethod.DeclareOk.class::cast);
  }

  private static CompletableFuture<Void> delete(Endpoint source, String queue) {
    return source.call(new QueueMethod.Delete(queue, false, false, false)).thenRun(() -> {});
  }

  private static List<BrokerUri> urisOf(JsonNode entry) {
    return entry.path("uris").valueStream().map(uri -> BrokerUri.parse(uri.asText())).toList();
  }

  private static String encode(Method method) {
    ByteBuf bytes = Unpooled.buffer().writeInt(method.type().id());
    method.writeArguments(bytes);
    return Base64.getEncoder().encodeToString(ByteBufUtil.getBytes(bytes));
  }

  private static Method decode(String text) {
    return Method.read(Unpooled.wrappedBuffer(Base64.getDecoder().decode(text)));
  }
}
