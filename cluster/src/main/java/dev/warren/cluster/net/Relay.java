package dev.warren.cluster.net;

import io.netty.buffer.ByteBuf;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Passes frames between two nodes that cannot reach each other, over a connection to each. */
final class Relay implements Connection.Listener {
  private final Connection caller;
  private final ByteBuf greeting;
  private @Nullable Connection target;
  private boolean ended;

  /** Receives from the caller, which sends nothing more until its greeting is answered. */
  final Connection.Listener callerSide =
      new Connection.Listener() {
        @Override
        public void opened(Connection connection) {
          throw new IllegalStateException("a caller's connection is open before it is relayed");
        }

        @Override
        public void received(ByteBuf frame) {
          Objects.requireNonNull(target).send(frame.retain());
        }

        @Override
        public void closed(boolean unanswered) {
          ended = true;
          if (target != null) {
            target.close();
          }
        }
      };

  Relay(Connection caller, ByteBuf greeting) {
    this.caller = caller;
    this.greeting = greeting;
  }

  @Override
  public void opened(Connection connection) {
    target = connection;
    connection.send(greeting);
    if (ended) {
      connection.close();
    }
  }

  @Override
  public void received(ByteBuf frame) {
    caller.send(frame.retain());
  }

  @Override
  public void closed(boolean unanswered) {
    if (target == null) {
      greeting.release();
    }
    caller.close();
  }
}
