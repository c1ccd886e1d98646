package dev.warren.server;

import dev.warren.codec.Frames;

/**
 * Passes the frames that have arrived to their connection strictly in order, and flushes the
 * replies. While one frame waits for the broker, the rest stay in the input buffer.
 */
final class FrameDispatcher {
  private final Connection connection;
  private final SocketIo socket;
  private final PendingReplies pendingReplies;
  private boolean running;

  FrameDispatcher(Connection connection, SocketIo socket, PendingReplies pendingReplies) {
    this.connection = connection;
    this.socket = socket;
    this.pendingReplies = pendingReplies;
  }

  void run() {
    if (running) {
      return;
    }
    running = true;
    boolean stuck = false;
    try {
      boolean wasFull;
      do {
        stuck = !serveInput();
        wasFull = socket.output.isFull();
        socket.input.trim();
        connection.flush();
      } while (wasFull && !socket.output.isFull());
      socket.throttle(stuck);
    } catch (RuntimeException | Error fault) {
      // A failed allocation, for one, may leave half a frame in the output, so nothing more is
      // sent.
      connection.abort(fault);
      stuck = false;
    } finally {
      running = false;
    }
    // Frames that a client sent before it hung up are still served, unless an alarm or memory
    // blocks them.
    if (socket.isClosed() && (!stuck || connection.isUnderPressure())) {
      connection.end();
    }
  }

  /** Returns false if it had to stop before the end of the input. */
  private boolean serveInput() {
    Input input = socket.input;
    try {
      if (connection.awaitsHeader() && input.waitingBytes() >= Frames.PROTOCOL_HEADER_SIZE) {
        connection.receiveProtocolHeader(input.bytes.readLong());
      }
      OtherProtocol.Handler other = connection.other;
      while (connection.takesFrames()) {
        if (pendingReplies.any() || socket.output.isFull()) {
          return false;
        }
        FrameResult result = other == null ? serveNext(input) : other.serveNext(input.bytes);
        if (result != FrameResult.DONE) {
          return result == FrameResult.NEEDS_MORE_INPUT;
        }
      }
    } catch (RuntimeException failure) {
      connection.closeAndDiscardInput(pendingReplies.asAmqp(failure));
    }
    if (!connection.awaitsHeader()) {
      input.discard();
    }
    return true;
  }

  private FrameResult serveNext(Input input) {
    if (!input.peek()) {
      return FrameResult.NEEDS_MORE_INPUT;
    }
    checkKind(input);
    return connection.serve(input);
  }

  private static void checkKind(Input frame) {
    if (!frame.isContent()
        && !(frame.type == Frames.METHOD && frame.size >= Integer.BYTES)
        && !(frame.type == Frames.HEARTBEAT && frame.size == 0)) {
      throw FrameErrors.malformed(frame.type, frame.payload(), "unknown_frame");
    }
  }
}
