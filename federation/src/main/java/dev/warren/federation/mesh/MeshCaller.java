package dev.warren.federation.mesh;

import dev.warren.broker.login.Undecided;
import java.util.concurrent.Executor;

/** A mesh peer that has asked something, with what its link's permissions cover. */
public interface MeshCaller {
  String vhost();

  long vhostId();

  String site();

  /** The link's thread. Ask about permissions there, through {@link Undecided#retry}. */
  Executor executor();

  /** False for an exchange outside the mesh. */
  boolean mayRead(String exchange, String routingKey);

  /** False for an exchange outside the mesh. */
  boolean mayWrite(String exchange);

  boolean mayReadQueue(String name);
}
