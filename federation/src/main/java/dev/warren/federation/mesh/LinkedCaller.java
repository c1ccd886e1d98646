package dev.warren.federation.mesh;

import dev.warren.broker.access.Action;
import dev.warren.broker.session.SessionContext;
import dev.warren.queues.definition.QueueDefinition;
import java.util.concurrent.Executor;

/** The peer at the other end of a connection, as a service sees it. */
record LinkedCaller(SessionContext session, String site, Site own, MeshRights rights)
    implements MeshCaller {
  @Override
  public String vhost() {
    return session.vhost.name();
  }

  @Override
  public long vhostId() {
    return session.vhost.id();
  }

  @Override
  public Executor executor() {
    return session.executor;
  }

  @Override
  public boolean mayRead(String exchange, String routingKey) {
    return own.isMeshed(exchange) && rights.mayRead(exchange, routingKey);
  }

  @Override
  public boolean mayWrite(String exchange) {
    return own.isMeshed(exchange) && rights.refusalTo(Action.WRITE, exchange) == null;
  }

  @Override
  public boolean mayReadQueue(String name) {
    return name.equals(QueueDefinition.MESH_PREFIX + site) || rights.mayReadQueue(name);
  }
}
