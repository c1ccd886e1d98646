package dev.warren.broker.login;

import dev.warren.broker.access.Action;
import dev.warren.broker.access.Grant;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.VirtualHost;

/**
 * The permissions of one of the broker's own users, as the topology has them now.
 *
 * @param provesLogin false if another backend has authenticated the user
 */
record InternalRights(String user, boolean provesLogin) implements Rights {
  @Override
  public boolean mayEnter(VirtualHost vhost) {
    return isOperator() || vhost.permissions().of(user) != null;
  }

  @Override
  public boolean allows(VirtualHost vhost, Action action, Resource kind, String name) {
    Grant grant = vhost.permissions().of(user);
    return isOperator() || (grant != null && grant.allows(action, name));
  }

  @Override
  public boolean allowsTopic(VirtualHost vhost, Action action, String exchange, String key) {
    Grant grant = vhost.permissions().ofTopic(user, exchange);
    return grant == null || grant.allows(action, key);
  }

  @Override
  public boolean allowsAllTopics(VirtualHost vhost, String exchange) {
    return vhost.permissions().ofTopic(user, exchange) == null;
  }

  @Override
  public String backend() {
    return AuthBackend.INTERNAL;
  }

  private boolean isOperator() {
    return user.equals(Parameter.OPERATOR);
  }
}
