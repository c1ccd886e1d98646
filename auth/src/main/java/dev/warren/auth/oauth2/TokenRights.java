package dev.warren.auth.oauth2;

import dev.warren.broker.access.Action;
import dev.warren.broker.login.Resource;
import dev.warren.broker.login.Rights;
import dev.warren.broker.topology.VirtualHost;

/** The permissions of whoever holds a token. */
record TokenRights(Scopes scopes) implements Rights {
  @Override
  public boolean mayEnter(VirtualHost vhost) {
    return scopes.allowsVhost(vhost.name());
  }

  @Override
  public boolean allows(VirtualHost vhost, Action action, Resource kind, String name) {
    return scopes.allows(vhost.name(), action, name);
  }

  @Override
  public boolean allowsTopic(VirtualHost vhost, Action action, String exchange, String key) {
    return scopes.allowsTopic(vhost.name(), action, exchange, key);
  }

  @Override
  public boolean allowsAllTopics(VirtualHost vhost, String exchange) {
    return scopes.readsAllTopics(vhost.name(), exchange);
  }

  @Override
  public String backend() {
    return OAuthBackend.NAME;
  }

  @Override
  public String saved() {
    return scopes.save();
  }
}
