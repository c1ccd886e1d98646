package dev.warren.management.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Closes a silent HTTP connection, unless its client has sent a whole request and awaits the
 * answer.
 */
final class IdleTimeout extends IdleStateHandler {
  private @Nullable HttpServerRequest latest;

  IdleTimeout(Duration limit) {
    super(0, 0, limit.toMillis(), TimeUnit.MILLISECONDS);
  }

  void began(HttpServerRequest request) {
    latest = request;
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise)
      throws Exception {
    // However late an answer comes, its client has the whole limit to read it.
    resetWriteTimeout();
    if (latest != null && latest.response().ended()) {
      latest = null;
    }
    super.write(context, message, promise);
  }

  @Override
  @SuppressWarnings(
      "FutureReturnValueIgnored") // The channel ends whether or not its close succeeds.
  protected void channelIdle(ChannelHandlerContext context, IdleStateEvent event) {
    if (latest == null || !latest.isEnded() || latest.response().ended()) {
      context.close();
    }
  }
}
