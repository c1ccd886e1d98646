package dev.warren.broker.topology;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import java.util.concurrent.CompletableFuture;

/**
 * Tells a client that its change to the topology could not be committed in time. The change is
 * still proposed, and may yet be made.
 */
public final class UnconfirmedChange extends AmqpException {
  private static final long serialVersionUID = 1;

  private final transient CompletableFuture<Void> made;

  public UnconfirmedChange(CompletableFuture<Void> made) {
    super(
        ReplyCode.INTERNAL_ERROR,
        "this node cannot reach a majority of its cluster. The change is made if it can again");
    this.made = made;
  }

  /** Completes if the change is made after all. */
  public CompletableFuture<Void> made() {
    return made;
  }
}
