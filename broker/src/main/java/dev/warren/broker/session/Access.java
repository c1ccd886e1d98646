package dev.warren.broker.session;

import dev.warren.broker.access.Action;
import dev.warren.broker.login.PermissionDenied;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.Resource;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.definition.QueueDefinition;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the permissions of one session's user. Each check may throw {@link Undecided}. */
public final class Access {
  private final Topology topology;
  private final VirtualHost vhost;
  private Principal user;

  Access(Topology topology, VirtualHost vhost, Principal user) {
    this.topology = topology;
    this.vhost = vhost;
    this.user = user;
  }

  Principal principal() {
    return user;
  }

  public void renew(Principal renewed) {
    user = renewed;
  }

  public void checkQueue(Action action, String name) {
    if (!allows(action, Resource.QUEUE, name)) {
      throw refused(action, QueueDefinition.describe(vhost.name(), name));
    }
  }

  public void checkExchange(Action action, String name) {
    String checked = name.isEmpty() ? "amq.default" : name;
    if (!allows(action, Resource.EXCHANGE, checked)) {
      throw refused(action, Refusals.exchange(vhost.name(), checked));
    }
  }

  public void checkTopic(Action action, Exchange exchange, String key) {
    if (exchange.isTopic()) {
      checkTopic(action, exchange.name(), key);
    }
  }

  /** Checks a topic permission by the name of an exchange, which may be of any type or missing. */
  public void checkTopic(Action action, String exchange, String key) {
    if (!allowsTopic(action, exchange, key)) {
      throw refused(action, "topic '" + key + "' in " + Refusals.exchange(vhost.name(), exchange));
    }
  }

  public boolean allowsTopic(Action action, String exchange, String key) {
    return user.rights().allowsTopic(vhost, action, exchange, key);
  }

  /** Throws if a topic permission limits the routing keys that the user may read there. */
  public void checkAllTopics(Exchange exchange) {
    if (exchange.isTopic() && !user.rights().allowsAllTopics(vhost, exchange.name())) {
      throw refused(
          Action.READ, "all topics in " + Refusals.exchange(vhost.name(), exchange.name()));
    }
  }

  public boolean mayPublish(Exchange exchange, List<String> keys) {
    return allows(
            Action.WRITE,
            Resource.EXCHANGE,
            exchange.name().isEmpty() ? "amq.default" : exchange.name())
        && (!exchange.isTopic()
            || keys.stream().allMatch(key -> allowsTopic(Action.WRITE, exchange.name(), key)));
  }

  public boolean isOperator() {
    return user.isOperator();
  }

  /**
   * Whether it may publish with this {@code user_id}. An internal user's name is that user's alone.
   */
  public boolean mayPublishAs(String name) {
    return (name.equals(user.name()) && (name.equals(user.id()) || topology.user(name) == null))
        || isOperator()
        || user.tags().contains("impersonator");
  }

  public boolean isAdministrator() {
    return user.isAdministrator();
  }

  /** Returns why the session must now be closed, or null. */
  public @Nullable AmqpException revocation(Instant now) {
    String cause;
    if (user.isDeleted()) {
      cause = "user '" + user.name() + "' is deleted";
    } else if (user.hasExpired(now)) {
      return new PermissionDenied(
          ReplyCode.CONNECTION_FORCED, "the credential of user '" + user.name() + "' has expired");
    } else if (topology.vhost(vhost.name()) != vhost) {
      cause = "vhost '" + vhost.name() + "' is deleted";
    } else if (!user.rights().mayEnter(vhost)) {
      cause = "access to vhost '" + vhost.name() + "' was revoked for user '" + user.name() + "'";
    } else {
      return null;
    }
    return new AmqpException(ReplyCode.CONNECTION_FORCED, cause);
  }

  private boolean allows(Action action, Resource kind, String name) {
    return user.rights().allows(vhost, action, kind, name);
  }

  private AmqpException refused(Action action, String resource) {
    return new PermissionDenied(
        ReplyCode.ACCESS_REFUSED,
        action.wireName() + " access to " + resource + " refused for user '" + user.name() + "'");
  }
}
