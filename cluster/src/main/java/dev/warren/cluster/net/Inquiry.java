package dev.warren.cluster.net;

import io.netty.buffer.ByteBuf;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Asks whichever node is at an address for its hello, on a connection that serves nothing else. */
final class Inquiry implements Connection.Listener {
  private static final long TIMEOUT_MS = 2_000;

  /** Completes with nothing if no node with this cluster's secret answers in time. */
  final CompletableFuture<Optional<Hello>> answer =
      new CompletableFuture<Optional<Hello>>()
          .completeOnTimeout(Optional.empty(), TIMEOUT_MS, TimeUnit.MILLISECONDS);

  private final Loop loop;
  private @Nullable Connection connection;

  Inquiry(Loop loop) {
    this.loop = loop;
  }

  @Override
  public void opened(Connection opened) {
    connection = opened;
    opened.send(NodeLink.inquiry());
    loop.schedule(TIMEOUT_MS, opened::close);
  }

  @Override
  public void received(ByteBuf frame) {
    answer.complete(Optional.of(NodeLink.helloIn(frame.skipBytes(1))));
    Objects.requireNonNull(connection).close();
  }

  @Override
  public void closed(boolean unanswered) {
    answer.complete(Optional.empty());
  }
}
