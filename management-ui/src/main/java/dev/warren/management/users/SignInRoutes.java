package dev.warren.management.users;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.auth.oauth2.OpenIdClient;
import dev.warren.broker.json.Fields;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.Authentication;
import dev.warren.management.http.Caller;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.http.SignInOptions;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves the console's single sign-on. The browser keeps the state and the PKCE verifier while it
 * is at the provider, and never sees an access token.
 */
final class SignInRoutes {
  private static final Logger LOG = LoggerFactory.getLogger(SignInRoutes.class);

  /** RabbitMQ's, so that a client which is registered for that needs no change. */
  private static final String CALLBACK = "/js/oidc-oauth/login-callback.html";

  private SignInRoutes() {}

  static void declare(Routes routes, Authentication authentication) {
    routes.get("/api/login", Rule.ANYONE).blocking(SignInRoutes::choices);
    routes.postUnaudited("/api/login/start", Rule.ANYONE).async(SignInRoutes::start);
    routes
        .postUnaudited("/api/login/finish", Rule.ANYONE)
        .async(request -> finish(request, authentication));
    routes.get(CALLBACK, Rule.ANYONE).blocking(SignInRoutes::backToConsole);
  }

  private static Response choices(Request request) {
    SignInOptions options = request.options().signIn();
    ObjectNode choices = Json.object().put("password", options.offersPassword());
    ArrayNode providers = choices.putArray("providers");
    options
        .providers()
        .forEach(
            each ->
                providers
                    .addObject()
                    .put("id", each.options().id())
                    .put("label", each.options().label()));
    return Response.json(choices);
  }

  private static CompletableFuture<Response> start(Request request) {
    return explained(provider(request).start(returnAddress(request)))
        .thenApply(
            start ->
                Response.json(
                    Json.object()
                        .put("location", start.address().toString())
                        .put("state", start.state())
                        .put("verifier", start.verifier())));
  }

  private static Response backToConsole(Request request) {
    return Response.bytes(302, "text/plain", new byte[0])
        .with("location", "../../?" + Objects.requireNonNullElse(request.http().query(), ""));
  }

  private static CompletableFuture<Response> finish(
      Request request, Authentication authentication) {
    Fields given = request.fields();
    OpenIdClient provider = provider(request);
    return explained(
            provider.finish(given.text("code"), given.text("verifier"), returnAddress(request)))
        .thenComposeAsync(
            tokens -> authentication.logIn(request.http(), provider, tokens),
            request.runtime().loop())
        .exceptionally(SignInRoutes::refuseToken)
        .thenApply(LoginRoutes::whoami);
  }

  /** The usual refusal would speak of a wrong password. */
  private static Caller refuseToken(Throwable failure) {
    HttpError error = HttpError.of(failure);
    throw "Not_Authorized".equals(error.getMessage())
        ? HttpError.notAuthorised("The provider's token is not valid here. The node's log says why")
        : error;
  }

  private static OpenIdClient provider(Request request) {
    String id = request.fields().text("provider");
    return request.options().signIn().providers().stream()
        .filter(each -> each.options().id().equals(id))
        .findAny()
        .orElseThrow(HttpError::notFound);
  }

  /** Only the browser knows its address behind a proxy. The provider checks it against its list. */
  private static String returnAddress(Request request) {
    return request.fields().text("console").replaceFirst("/$", "") + CALLBACK;
  }

  private static <T> CompletableFuture<T> explained(CompletableFuture<T> step) {
    return step.exceptionally(
        failure -> {
          Throwable cause = Futures.cause(failure);
          LOG.warn("A sign-in to the console failed: {}", cause.getMessage());
          throw cause instanceof OpenIdClient.Denied
              ? HttpError.notAuthorised(String.valueOf(cause.getMessage()))
              : HttpError.unavailable(
                  "The sign-in provider does not answer. The node's log has the cause");
        });
  }
}
