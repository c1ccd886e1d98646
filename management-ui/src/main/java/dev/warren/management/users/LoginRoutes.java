package dev.warren.management.users;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.Fields;
import dev.warren.broker.login.LoginAttempt;
import dev.warren.broker.login.ProviderUnavailable;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.Authentication;
import dev.warren.management.http.Caller;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.concurrent.CompletableFuture;

/** Serves {@code /api/whoami}, the check of a password, and the console's login and logout. */
public final class LoginRoutes {
  private final Authentication authentication;

  public LoginRoutes(Authentication authentication) {
    this.authentication = authentication;
  }

  public void declare(Routes routes) {
    routes.get("/api/whoami", Rule.MANAGEMENT).blocking(request -> whoami(request.caller()));
    routes
        .postUnaudited("/api/users/:user/authenticate", Rule.ADMINISTRATOR)
        .async(LoginRoutes::checkPassword);
    routes.postUnaudited("/api/login", Rule.ANYONE).async(this::login);
    routes.postUnaudited("/api/logout", Rule.ANYONE).async(this::logout);
    SignInRoutes.declare(routes, authentication);
  }

  private CompletableFuture<Response> login(Request request) {
    Fields given = request.fields();
    return authentication
        .logIn(request.http(), given.text("username"), given.text("password"))
        .thenApply(LoginRoutes::whoami);
  }

  /** Asks the backends that AMQP clients go through. It counts as no login. */
  private static CompletableFuture<Response> checkPassword(Request request) {
    return request
        .broker()
        .authenticator()
        .logIn(new LoginAttempt(request.path("user"), request.fields().text("password"), ""))
        .handle(
            (user, failure) -> {
              if (failure != null && Futures.cause(failure) instanceof ProviderUnavailable outage) {
                throw outage;
              }
              return Response.json(Json.object().put("valid", failure == null));
            });
  }

  private CompletableFuture<Response> logout(Request request) {
    return authentication
        .logOut(request.http(), request.fields().text("console", ""))
        .thenApply(
            next ->
                next.map(
                        address -> Response.json(Json.object().put("location", address.toString())))
                    .orElse(Response.NO_CONTENT));
  }

  static Response whoami(Caller caller) {
    ObjectNode self = Json.object().put("name", caller.name());
    self.set("tags", Json.texts(caller.principal().tags()));
    return Response.json(
        self.put("is_internal_user", caller.principal().account() != null || caller.isOperator()));
  }
}
