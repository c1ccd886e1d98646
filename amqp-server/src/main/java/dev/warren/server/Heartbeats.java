package dev.warren.server;

import dev.warren.concurrent.LogEvents;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sends heartbeats to a client, and closes the connection when the client's own stop. */
final class Heartbeats {

  private static final long MIN_PERIOD_MS = 50;

  private static final long PROBE_MS = 2_000;

  private final SocketIo socket;
  private @Nullable Future<?> beats;
  private @Nullable Future<?> probe;
  private long silentChecks;
  private long maxSilentChecks;
  private long pauses;

  Heartbeats(SocketIo socket) {
    this.socket = socket;
  }

  /**
   * Checks at least twice an interval. Two intervals of silence end a connection.
   *
   * @param maxPauseMs the longest pause between writes, or zero if the interval decides that
   */
  void start(int seconds, long maxPauseMs) {
    long periodMs = seconds * 500L;
    if (maxPauseMs > 0 && (periodMs == 0 || maxPauseMs / 3 < periodMs)) {
      // A write just after one check saves the next a heartbeat, so a pause can last two periods.
      periodMs = Math.max(MIN_PERIOD_MS, maxPauseMs / 3);
    }
    if (periodMs > 0 && !socket.isClosed()) {
      maxSilentChecks = seconds == 0 ? Long.MAX_VALUE : seconds * 2_000L / periodMs;
      beats =
          socket
              .loop()
              .scheduleWithFixedDelay(this::beat, periodMs, periodMs, TimeUnit.MILLISECONDS);
    }
  }

  void heard() {
    silentChecks = 0;
  }

  private void beat() {
    Output output = socket.output;
    // Silence does not count while reading is paused, unless the client is not reading either.
    boolean excused = socket.isPaused() && (output.wrote || !output.isFull());
    silentChecks = excused ? 0 : silentChecks + 1;
    if (silentChecks > maxSilentChecks) {
      LogEvents.of("connection.heartbeats_missed")
          .warn("{}: closed, as the client has missed its heartbeats", socket);
      socket.close();
      return;
    }
    if (!output.wrote) {
      socket.sendHeartbeat();
    }
    output.wrote = false;
  }

  /**
   * Starts to probe a socket that is no longer read, since only a write shows that its client has
   * left. So a long pause brings heartbeats even if none were negotiated.
   */
  void paused() {
    pauses++;
    if (probe == null) {
      scheduleProbe();
    }
  }

  private void scheduleProbe() {
    long pause = pauses;
    probe = socket.loop().schedule(() -> probe(pause), PROBE_MS, TimeUnit.MILLISECONDS);
  }

  private void probe(long pause) {
    probe = null;
    if (socket.isPaused() && !socket.isClosed()) {
      scheduleProbe();
      if (pause == pauses) {
        socket.sendHeartbeat();
      }
    }
  }

  void stop() {
    if (beats != null) {
      beats.cancel(false);
    }
  }
}
