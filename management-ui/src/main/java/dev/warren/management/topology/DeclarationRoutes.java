package dev.warren.management.topology;

import dev.warren.broker.access.Action;
import dev.warren.broker.access.Permission;
import dev.warren.broker.access.User;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.NodeRules;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.Octets;
import dev.warren.management.definitions.VhostJson;
import dev.warren.management.http.GuardedCommit;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.queues.definition.QueueType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Makes and deletes virtual hosts, exchanges and queues. */
public final class DeclarationRoutes {
  private DeclarationRoutes() {}

  public static void declare(Routes routes) {
    String vhost = "/api/vhosts/:vhost";
    routes.put(vhost, Rule.ADMINISTRATOR, "vhost.put").oneAtATime(DeclarationRoutes::putVhost);
    routes
        .delete(vhost, Rule.ADMINISTRATOR, "vhost.delete")
        .oneAtATime(DeclarationRoutes::deleteVhost);
    String protection = vhost + "/deletion/protection";
    routes
        .post(protection, Rule.ADMINISTRATOR, "vhost.protect")
        .oneAtATime(request -> protect(request, true));
    routes
        .delete(protection, Rule.ADMINISTRATOR, "vhost.unprotect")
        .oneAtATime(request -> protect(request, false));

    Rule configure = Rule.MANAGEMENT.inVhost().needs(Action.CONFIGURE, "name");
    String exchange = "/api/exchanges/:vhost/:name";
    routes.put(exchange, configure, "exchange.put").async(DeclarationRoutes::putExchange);
    routes.delete(exchange, configure, "exchange.delete").async(DeclarationRoutes::deleteExchange);
    String queue = "/api/queues/:vhost/:name";
    routes.put(queue, configure, "queue.put").async(DeclarationRoutes::putQueue);
    routes.delete(queue, configure, "queue.delete").async(DeclarationRoutes::deleteQueue);
    QueueArgumentRoutes.declare(routes);
  }

  /** As in RabbitMQ, whoever makes a virtual host gets every permission in it. */
  private static Response putVhost(Request request) {
    String name = request.path("vhost");
    Fields entry = request.fields();
    request.auditAs(name);
    VirtualHost current = request.topology().vhost(name);
    Change.PutVhost put =
        VhostJson.read(name, entry, current == null ? null : current.definition());
    if (!put.vhost().protectedFromDeletion()) {
      // RabbitMQ ignores the flag here, so a client may send false without meaning it.
      List<VhostDefinition.Field> kept = new ArrayList<>(put.kept());
      kept.add(VhostDefinition.Field.PROTECTION);
      put = new Change.PutVhost(put.vhost(), kept);
    }
    if (current != null) {
      request.commit(put);
      return Response.NO_CONTENT;
    }
    NodeRules rules = request.broker().services().rules();
    rules.counts().checkVhost(request.topology(), 0, name);
    List<Change> changes = new ArrayList<>(List.of(put));
    changes.addAll(rules.defaultsFor(put.vhost(), user -> request.topology().user(user) != null));
    User creator = request.caller().principal().account();
    if (creator != null) {
      changes.add(new Change.PutPermission(new Permission(name, creator.name(), ".*", ".*", ".*")));
    }
    request.commit(changes.toArray(Change[]::new));
    return Response.CREATED;
  }

  private static Response protect(Request request, boolean on) {
    request.auditAs(request.vhost().name());
    request.commit(new Change.ProtectVhost(request.vhost().name(), on));
    return Response.NO_CONTENT;
  }

  private static Response deleteVhost(Request request) {
    String name = request.vhost().name();
    requireUnprotected(request, name);
    request.auditAs(name);
    GuardedCommit.run(
        () -> request.commit(new Change.RemoveVhostUnlessProtected(name)),
        () -> requireUnprotected(request, name));
    return Response.NO_CONTENT;
  }

  private static void requireUnprotected(Request request, String name) {
    VirtualHost vhost = request.topology().vhost(name);
    if (vhost != null && vhost.definition().protectedFromDeletion()) {
      throw new HttpError(
          412,
          "precondition_failed",
          "Refusing to delete virtual host '" + name + "' because it is protected from deletion");
    }
  }

  private static CompletableFuture<Response> putExchange(Request request) {
    String name = checked(request.exchangeName("name"));
    Fields entry = request.fields();
    boolean existed = request.vhost().exchange(name) != null;
    return request
        .inSession(
            session ->
                session
                    .exchanges()
                    .declare(
                        name,
                        entry.text("type", "direct"),
                        entry.flag("durable", false),
                        entry.flag("auto_delete", false),
                        entry.flag("internal", false),
                        entry.object("arguments").toTable()))
        .thenApply(done -> Response.stored(existed));
  }

  private static CompletableFuture<Response> deleteExchange(Request request) {
    String name = request.exchange().name();
    return request
        .inSession(session -> session.exchanges().delete(name, request.flag("if-unused")))
        .thenApply(done -> Response.NO_CONTENT);
  }

  private static CompletableFuture<Response> putQueue(Request request) {
    String name = checked(request.path("name"));
    Fields entry = request.fields();
    boolean existed = request.vhost().queue(name) != null;
    return request
        .inSession(
            session ->
                session
                    .queues()
                    .declare(
                        name,
                        entry.flag("durable", false),
                        false,
                        entry.flag("auto_delete", false),
                        entry.object("arguments").toTable()))
        .thenApply(counts -> Response.stored(existed));
  }

  private static CompletableFuture<Response> deleteQueue(Request request) {
    // Most clients shorten /keys/.. to this before they send it, and mean only to erase a key.
    if (request.queue().definition().type() == QueueType.STREAM
        && String.valueOf(request.http().path()).endsWith("/")) {
      throw HttpError.badRequest(
          "to delete a stream, leave out the slash at the end; to erase the key '..', use /keys?key=..");
    }
    String name = request.queue().name();
    return request
        .atQueue(
            session ->
                session.queues().delete(name, request.flag("if-unused"), request.flag("if-empty")))
        .thenApply(messages -> Response.NO_CONTENT);
  }

  /** Refuses a name that AMQP could not carry, since a session does not check that. */
  private static String checked(String name) {
    if (!Octets.fitsShortString(name) || name.contains("\n") || name.contains("\r")) {
      throw HttpError.badRequest("a name must be one line of at most 255 bytes");
    }
    return name;
  }
}
