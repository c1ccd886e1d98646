package dev.warren.management.http;

import dev.warren.broker.access.Action;
import dev.warren.broker.login.Resource;
import dev.warren.broker.topology.VirtualHost;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Who may use a route, such as {@code Rule.MANAGEMENT.inVhost().needs(Action.READ, "name")}. It is
 * checked before the body is read.
 *
 * @param openToViewers whether a viewer gets in whatever the tag and the method. Otherwise every
 *     method but GET counts as a change, so that a new route is closed to viewers unasked
 */
public record Rule(UserTag tag, Scope scope, List<Need> needs, boolean openToViewers) {
  public static final Rule ANYONE = of(UserTag.ANYONE);
  static final Rule ANY_USER = of(UserTag.NONE);
  public static final Rule MANAGEMENT = of(UserTag.MANAGEMENT);
  public static final Rule POLICYMAKER = of(UserTag.POLICYMAKER);
  public static final Rule MONITORING = of(UserTag.MONITORING);

  /** An administrator enters every virtual host. */
  public static final Rule ADMINISTRATOR = of(UserTag.ADMINISTRATOR).inVhost();

  /** For what an AMQP client may do too: permissions decide, and no tag is needed. */
  public static final Rule MESSAGING = ANY_USER.inVhost();

  /** Which virtual hosts a route serves a user. */
  public enum Scope {
    NONE,
    /** See {@link Caller#sees}. */
    SEEN,
    /** See {@link Caller#enters}. */
    ENTERED
  }

  /** A permission on the queue or exchange that a parameter of the path names. */
  public record Need(Action action, String parameter) {
    Resource kindIn(String route) {
      return route.contains("/exchanges/") || route.contains("/e/:" + parameter)
          ? Resource.EXCHANGE
          : Resource.QUEUE;
    }
  }

  private static Rule of(UserTag tag) {
    return new Rule(tag, Scope.NONE, List.of(), false);
  }

  /** For what RabbitMQ shows {@code monitoring} of any vhost: its totals, limits and clients. */
  public Rule seeingVhost() {
    return new Rule(tag, Scope.SEEN, needs, openToViewers);
  }

  /** For what a virtual host holds: queues, exchanges, bindings, policies and messages. */
  public Rule inVhost() {
    return new Rule(tag, Scope.ENTERED, needs, openToViewers);
  }

  public Rule needs(Action action, String parameter) {
    return new Rule(
        tag,
        scope,
        Stream.concat(needs.stream(), Stream.of(new Need(action, parameter))).toList(),
        openToViewers);
  }

  /**
   * Lets viewers use a route that changes nothing: a query in a POST, or a GET that needs another
   * tag.
   */
  public Rule orViewer() {
    return new Rule(tag, scope, needs, true);
  }

  boolean admits(Caller caller, VirtualHost vhost) {
    return switch (scope) {
      case NONE -> throw new IllegalStateException("the route's rule says nothing of vhosts");
      case SEEN -> caller.sees(vhost);
      case ENTERED -> caller.enters(vhost);
    };
  }

  void check(Caller caller, HttpMethod method, String route, Map<String, String> path) {
    checkTags(caller, method);
    String name = path.get("vhost");
    if (name == null) {
      return;
    }
    VirtualHost vhost = caller.topology().vhost(name);
    if (vhost == null) {
      // An administrator may be about to create it.
      if (tag == UserTag.ADMINISTRATOR && needs.isEmpty()) {
        return;
      }
      throw HttpError.noVhost(method);
    } else if (!admits(caller, vhost)) {
      throw refusal(
          tag == UserTag.POLICYMAKER ? tag.refusal : "User not authorised to access virtual host");
    }
    for (Need need : needs) {
      String resource = Objects.requireNonNull(path.get(need.parameter));
      if (!caller.may(vhost, need.action, need.kindIn(route), resource)) {
        throw refusal(
            "%s access to '%s' in vhost '%s' refused for user '%s'"
                .formatted(need.action.wireName(), resource, name, caller.name()));
      }
    }
  }

  private void checkTags(Caller caller, HttpMethod method) {
    if (caller.is(UserTag.VIEWER)) {
      if (openToViewers) {
        return;
      } else if (!method.equals(HttpMethod.GET)) {
        throw refusal("A user with the tag 'viewer' can change nothing");
      }
    }
    caller.require(tag);
  }

  /** The management API answers 401 as RabbitMQ's does, though the password was right. */
  private HttpError refusal(String reason) {
    return tag == UserTag.NONE ? HttpError.forbidden(reason) : HttpError.notAuthorised(reason);
  }
}
