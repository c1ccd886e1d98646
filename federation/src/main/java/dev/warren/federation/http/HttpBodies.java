package dev.warren.federation.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.streams.WriteStream;

/** Writes HTTP bodies a part at a time, so that a large one is never copied whole. */
public final class HttpBodies {
  private static final int PART_BYTES = 256 << 10;

  private HttpBodies() {}

  /**
   * Writes a body and ends its request or response.
   *
   * @param headers those of that request or response, which get the body's length
   * @param body must stay unchanged until the future completes
   */
  public static Future<Void> send(WriteStream<Buffer> out, MultiMap headers, ByteBuf body) {
    if (body.readableBytes() > PART_BYTES) {
      headers.set("content-length", Integer.toString(body.readableBytes()));
    }
    Promise<Void> sent = Promise.promise();
    sendFrom(body.readerIndex(), out, body, sent);
    return sent.future();
  }

  private static void sendFrom(
      int start, WriteStream<Buffer> out, ByteBuf body, Promise<Void> sent) {
    int next = start;
    while (body.writerIndex() - next > PART_BYTES) {
      Future<Void> written = out.write(copy(body, next, PART_BYTES));
      next += PART_BYTES;
      if (!written.succeeded()) {
        int rest = next;
        written.onComplete(done -> sendFrom(rest, out, body, sent), sent::fail);
        return;
      }
    }
    out.end(copy(body, next, body.writerIndex() - next)).onComplete(sent);
  }

  private static Buffer copy(ByteBuf body, int start, int length) {
    return Buffer.buffer(ByteBufUtil.getBytes(body, start, length, false));
  }
}
