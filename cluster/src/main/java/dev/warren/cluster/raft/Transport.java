package dev.warren.cluster.raft;

import org.apache.ratis.conf.Parameters;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;

/**
 * Tells Ratis to use the nodes' own connections. With its gRPC transport a node would need a second
 * port, and could not tell a dead peer from a slow one.
 */
public final class Transport implements RpcType {
  static final String FACTORY = "warren.transport";

  @Override
  public String name() {
    return Transport.class.getName();
  }

  @Override
  public RpcFactory newFactory(Parameters parameters) {
    return parameters.get(FACTORY, RpcFactory.class);
  }
}
