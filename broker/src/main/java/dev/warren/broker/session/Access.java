package dev.warren.broker.session;

import static dev.warren.broker.topology.Refusals.accessRefused;

import dev.warren.broker.access.Action;
import dev.warren.broker.access.Grant;
import dev.warren.broker.access.User;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.definition.QueueDefinition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the permissions of one session's user against the current topology. */
public final class Access {
  private final Topology topology;
  private final VirtualHost vhost;
  private final String user;

  Access(Topology topology, VirtualHost vhost, String user) {
    this.topology = topology;
    this.vhost = vhost;
    this.user = user;
  }

  public void checkQueue(Action action, String name) {
    if (!allows(action, name)) {
      throw refused(action, QueueDefinition.describe(vhost.name(), name));
    }
  }

  public void checkExchange(Action action, String name) {
    String checked = name.isEmpty() ? "amq.default" : name;
    if (!allows(action, checked)) {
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
    Grant grant = vhost.permissions().ofTopic(user, exchange);
    return grant == null || grant.allows(action, key);
  }

  /** Throws if a topic permission limits the routing keys that the user may read there. */
  public void checkAllTopics(Exchange exchange) {
    if (exchange.isTopic() && vhost.permissions().ofTopic(user, exchange.name()) != null) {
      throw refused(
          Action.READ, "all topics in " + Refusals.exchange(vhost.name(), exchange.name()));
    }
  }

  public boolean mayPublish(Exchange exchange, List<String> keys) {
    return allows(Action.WRITE, exchange.name().isEmpty() ? "amq.default" : exchange.name())
        && (!exchange.isTopic()
            || keys.stream().allMatch(key -> allowsTopic(Action.WRITE, exchange.name(), key)));
  }

  public boolean isOperator() {
    return user.equals(Parameter.OPERATOR);
  }

  public boolean mayImpersonate() {
    return hasTag("impersonator");
  }

  public boolean isAdministrator() {
    return hasTag("administrator");
  }

  private boolean hasTag(String tag) {
    User known = topology.user(user);
    return isOperator() || (known != null && known.tags().contains(tag));
  }

  /** Returns why the session must now be closed, or null. */
  public @Nullable AmqpException revocation() {
    String cause;
    if (!isOperator() && topology.user(user) == null) {
      cause = "user '" + user + "' is deleted";
    } else if (topology.vhost(vhost.name()) != vhost) {
      cause = "vhost '" + vhost.name() + "' is deleted";
    } else if (!isOperator() && vhost.permissions().of(user) == null) {
      cause = "access to vhost '" + vhost.name() + "' was revoked for user '" + user + "'";
    } else {
      return null;
    }
    return new AmqpException(ReplyCode.CONNECTION_FORCED, cause);
  }

  private boolean allows(Action action, String name) {
    Grant grant = vhost.permissions().of(user);
    return isOperator() || (grant != null && grant.allows(action, name));
  }

  private AmqpException refused(Action action, String resource) {
    return accessRefused(
        action.wireName() + " access to " + resource + " refused for user '" + user + "'");
  }
}
