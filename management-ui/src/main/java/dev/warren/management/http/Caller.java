package dev.warren.management.http;

import dev.warren.broker.Broker;
import dev.warren.broker.access.Action;
import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.client.Session;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.Resource;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.session.SessionListener;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * The authenticated user behind an HTTP request, and what its tags and permissions allow. A
 * question about permissions may throw {@link Undecided}, and the request's handler is then run
 * again, so a handler asks before it has an effect.
 */
public final class Caller {
  private final Principal user;
  private final Topology topology;
  private final @Nullable ConsoleLogin login;

  /** The login is null for a request that carries a password. */
  Caller(Principal user, Topology topology, @Nullable ConsoleLogin login) {
    this.user = user;
    this.topology = topology;
    this.login = login;
  }

  public Principal principal() {
    return user;
  }

  Topology topology() {
    return topology;
  }

  /** Lets the console's login, if the request has one, outlast the change to this password. */
  public void keepLoginWith(PasswordHash password) {
    if (login != null) {
      login.allow(password);
    }
  }

  /** Whether a login to the console stands for the password. */
  public boolean isInConsole() {
    return login != null;
  }

  /** Tells a user of another backend from an internal one of the same name. */
  public String auditName() {
    return isOperator() ? "(operator)" : principal().id();
  }

  public String name() {
    return user.name();
  }

  /** Whether this is the {@link OperatorLogin}, which is no user and has every permission. */
  public boolean isOperator() {
    return user.isOperator();
  }

  /** Opens a session with the caller's permissions. */
  public Session connect(
      Broker broker, String vhost, ScheduledExecutorService loop, SessionListener listener) {
    // A job, or a delivery that awaits its ack, outlasts the token of the request that began it.
    return broker.connect(user.withoutExpiry(), vhost, loop, listener);
  }

  public boolean is(UserTag tag) {
    return tag.isMetBy(user.tags());
  }

  /** Whether the user may know of a virtual host, and see its figures. */
  boolean sees(VirtualHost vhost) {
    return is(UserTag.MONITORING) || user.rights().mayEnter(vhost);
  }

  /** Whether the user may look into a virtual host, and work there as far as its rights go. */
  boolean enters(VirtualHost vhost) {
    return is(UserTag.ADMINISTRATOR) || is(UserTag.VIEWER) || user.rights().mayEnter(vhost);
  }

  /**
   * Whether its permissions allow this on a queue or exchange. No tag makes up for them, and only
   * {@code read} counts for a viewer.
   */
  public boolean may(VirtualHost vhost, Action action, Resource kind, String name) {
    return (action == Action.READ || !is(UserTag.VIEWER))
        && user.rights().mayEnter(vhost)
        && user.rights().allows(vhost, action, kind, name);
  }

  void require(UserTag tag) {
    if (!is(tag)) {
      throw HttpError.notAuthorised(
          is(UserTag.MANAGEMENT) ? tag.refusal : UserTag.MANAGEMENT.refusal);
    }
  }
}
