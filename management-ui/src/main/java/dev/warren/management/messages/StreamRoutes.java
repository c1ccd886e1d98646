package dev.warren.management.messages;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.Action;
import dev.warren.broker.backlog.StreamHandle;
import dev.warren.broker.json.Fields;
import dev.warren.codec.Octets;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.http.UserTag;
import dev.warren.queues.definition.QueueSettings;
import dev.warren.queues.request.Event;
import dev.warren.queues.state.Erasure;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Declares the API routes for a stream's offsets, named consumers, keys and replays. */
public final class StreamRoutes {
  private static final String STREAM = "/api/queues/:vhost/:name";

  private StreamRoutes() {}

  public static void declare(Routes routes, Jobs jobs) {
    AtomicLong heldBytes = new AtomicLong();
    Rule reader = Rule.MANAGEMENT.inVhost().needs(Action.READ, "name");
    routes.get(STREAM + "/stream", reader).async(StreamRoutes::describe);
    routes
        .put(STREAM + "/consumers/:consumer", reader, "stream.reposition")
        .async(StreamRoutes::reposition);
    routes
        .delete(STREAM + "/consumers/:consumer", reader, "stream.forget")
        .async(StreamRoutes::forget);
    for (String path : List.of(STREAM + "/keys/:key", STREAM + "/keys")) {
      routes.get(path, reader).async(request -> lookUp(request, heldBytes));
      routes
          .delete(path, reader.needs(Action.CONFIGURE, "name"), "stream.erase")
          .async(StreamRoutes::erase);
    }
    routes
        .post(STREAM + "/replay", reader, "stream.replay")
        .async(request -> ReplayJob.start(request, jobs));
  }

  static <T> CompletableFuture<T> with(
      Request request, Function<StreamHandle, CompletableFuture<T>> work) {
    String name = request.queue().name();
    return request.atQueue(session -> work.apply(session.stream(name)));
  }

  private static CompletableFuture<Response> describe(Request request) {
    QueueSettings settings = request.queue().settings();
    return with(request, stream -> stream.inspect(List.of()))
        .thenApply(
            state -> {
              ObjectNode json =
                  Json.object().put("first_offset", state.first()).put("next_offset", state.next());
              json.put("retained_from", Math.max(state.first(), state.retainedFrom()))
                  .put("records", state.records());
              json.put("first_time", state.records() == 0 ? null : state.firstTimeMs());
              json.put("last_time", state.records() == 0 ? null : state.lastTimeMs());
              json.put("max_age_ms", limit(settings.maxAgeMs()))
                  .put("max_bytes", limit(settings.maxBytes()));
              json.put("key_header", settings.keyHeader()).put("keys", state.keys());
              ArrayNode consumers = json.putArray("consumers");
              for (Event.NamedConsumer place : state.consumers()) {
                consumers
                    .addObject()
                    .put("name", place.name())
                    .put("next_offset", place.next())
                    .put("lag", state.next() - Math.max(place.next(), state.first()))
                    .put("attached", place.attached())
                    .put("user", place.owner())
                    .put("missed", place.missed());
              }
              return Response.json(json);
            });
  }

  private static @Nullable Long limit(long setting) {
    return setting == QueueSettings.UNLIMITED ? null : setting;
  }

  private static CompletableFuture<Response> reposition(Request request) {
    Fields given = request.fields();
    given.checkKeys(Set.of("offset", "time", "user"));
    boolean moves = given.has("offset") || given.has("time");
    if (given.has("offset") == given.has("time") && (moves || !given.has("user"))) {
      throw HttpError.badRequest("give one of 'offset' and 'time', or a 'user'");
    }
    String user = given.has("user") ? newOwner(request, given.text("user")) : null;
    long offset = given.count("offset", 0, ReplayJob.MAX_POSITION);
    List<Long> times = List.of(ReplayJob.timeMs(given, "time", 0));
    String name = request.path("consumer");
    return with(
        request,
        stream -> {
          CompletableFuture<Boolean> moved =
              moves
                  ? stream
                      .inspect(times)
                      .thenCompose(
                          state ->
                              stream.reposition(
                                  name, given.has("time") ? state.sought().get(0) : offset))
                  : CompletableFuture.completedFuture(true);
          return moved
              .thenApply(known -> known ? Response.NO_CONTENT : Response.CREATED)
              .thenCompose(
                  answer ->
                      user == null
                          ? CompletableFuture.completedFuture(answer)
                          : stream
                              .reassign(name, user)
                              .thenApply(known -> HttpError.found(known ? answer : null)));
        });
  }

  private static String newOwner(Request request, String user) {
    if (!request.caller().is(UserTag.ADMINISTRATOR)) {
      throw HttpError.notAuthorised("only an administrator can reassign a consumer's name");
    } else if (request.topology().user(user) == null && !user.matches("(ldap|http|oauth2):.+")) {
      throw HttpError.badRequest("there is no user '" + user + "'");
    }
    request.auditAs(request.path("name") + " " + request.path("consumer") + " to user " + user);
    return user;
  }

  private static CompletableFuture<Response> forget(Request request) {
    return with(request, stream -> stream.reposition(request.path("consumer"), null))
        .thenApply(known -> HttpError.found(known ? Response.NO_CONTENT : null));
  }

  /** The query can hold the keys that a path cannot: the empty one, "." and "..". */
  private static String keyOf(Request request) {
    String key = request.hasPath("key") ? request.path("key") : request.query("key");
    if (key == null) {
      throw HttpError.badRequest("name a key, as /keys/KEY or /keys?key=KEY");
    }
    return key;
  }

  private static CompletableFuture<Response> lookUp(Request request, AtomicLong heldBytes) {
    String key = keyOf(request);
    MessagePage page = new MessagePage(request, heldBytes, Long.MAX_VALUE);
    page.requireRoom();
    return with(
            request,
            stream ->
                stream.lookUp(
                    key,
                    record -> {
                      ObjectNode json =
                          Json.object()
                              .put("key", key)
                              .put("offset", record.messageId())
                              .put("published_at", record.message().timeMs());
                      json.setAll(MessageJson.write(record.message(), Integer.MAX_VALUE, false));
                      page.add(json);
                      return page.items().get(0);
                    }))
        .thenApplyAsync(
            found ->
                Response.json(
                    found.orElseThrow(
                        () -> new HttpError(404, "not_found", "key '" + key + "' has no record"))),
            request.runtime().workers());
  }

  /** Names a key as an erasure's receipt does, since nothing can be erased from the audit log. */
  static String audited(String key) {
    return "key_hash " + HexFormat.of().toHexDigits(Erasure.hashOf(Octets.of(key)));
  }

  private static CompletableFuture<Response> erase(Request request) {
    String key = keyOf(request);
    String scope =
        "Only stream '%s' in vhost '%s' at this site. Copies in other queues and streams, at other sites, with consumers and in backups are not erased."
            .formatted(request.path("name"), request.path("vhost"));
    return with(
            request,
            stream -> {
              var erasure = stream.erase(key, request.broker().monitoring()::scrubbing);
              return request
                  .auditNow(request.path("name") + " " + audited(key))
                  .thenCompose(noted -> erasure);
            })
        .thenApply(
            erased -> {
              ObjectNode json =
                  Json.object()
                      .put("key", key)
                      .put("records", erased.records())
                      .put("scope", scope);
              json.set("erased_on", Json.texts(erased.nodes()));
              json.set("absent", Json.texts(erased.absent()));
              return Response.json(json);
            });
  }
}
