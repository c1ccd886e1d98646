package dev.warren.broker.topology;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import java.util.concurrent.CompletableFuture;

/** Nobody waits for a change any longer, but it is still proposed. */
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
