package dev.warren.server;

import dev.warren.codec.Frames;

/**
 * Feeds a connection the frames that have arrived, strictly in order, and sends what comes of them.
 * While one frame waits for the broker, the rest wait in the input.
 */
final class FramePump {
  private final Connection connection;
  private final Wire wire;
  private final Awaited awaited;
  private boolean running;

  FramePump(Connection connection, Wire wire, Awaited awaited) {
    this.connection = connection;
    this.wire = wire;
    this.awaited = awaited;
  }

  void run() {
    if (running) {
      return;
    }
    running = true;
    boolean stuck = false;
    try {
      boolean wasClogged;
      do {
        stuck = !serveInput();
        wasClogged = wire.output.isClogged();
        wire.input.trim();
        connection.flush();
      } while (wasClogged && !wire.output.isClogged());
      wire.throttle(stuck);
    } catch (RuntimeException | Error fault) {
      // Such as a buffer that cannot be had. The output may end in half a frame.
      connection.abort(fault);
      stuck = false;
    } finally {
      running = false;
    }
    // What a client sent before it hung up still counts, unless pressure holds it up.
    if (wire.isClosed() && (!stuck || connection.isUnderPressure())) {
      connection.end();
    }
  }

  /** Returns false if it had to stop before the end of the input. */
  private boolean serveInput() {
    Input input = wire.input;
    try {
      if (connection.awaitsHeader() && input.waitingBytes() >= Frames.PROTOCOL_HEADER_SIZE) {
        connection.greet(input.bytes.readLong());
      }
      while (connection.takesFrames()) {
        if (awaited.any() || wire.output.isClogged()) {
          return false;
        } else if (!input.peek()) {
          return true;
        }
        checkKind(input);
        Progress progress = connection.serve(input);
        if (progress != Progress.DONE) {
          return progress == Progress.NEEDS_MORE_INPUT;
        }
      }
    } catch (RuntimeException failure) {
      connection.closeUnheard(awaited.asAmqp(failure));
    }
    if (!connection.awaitsHeader()) {
      input.discard();
    }
    return true;
  }

  private static void checkKind(Input frame) {
    if (!frame.isContent()
        && !(frame.type == Frames.METHOD && frame.size >= Integer.BYTES)
        && !(frame.type == Frames.HEARTBEAT && frame.size == 0)) {
      throw FrameErrors.malformed(frame.type, frame.payload(), "unknown_frame");
    }
  }
}
