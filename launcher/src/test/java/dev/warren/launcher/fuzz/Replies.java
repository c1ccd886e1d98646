package dev.warren.launcher.fuzz;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.concurrent.CompletableFuture;

/** Decodes all that the server says, up to the end of the connection. */
abstract class Replies extends ByteToMessageDecoder {
  final CompletableFuture<Void> closed = new CompletableFuture<>();

  @Override
  public void channelUnregistered(ChannelHandlerContext context) {
    closed.complete(null);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    closed.obtrudeException(failure);
  }
}
