package dev.warren.tests.pressure;

import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.RawFrame;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Raw clients that misbehave together, and leave together. */
final class Crowd implements AutoCloseable {
  private static final int FRAME_BYTES = 50_000;

  private final List<RawClient> clients = new ArrayList<>();

  RawClient add(RawClient client) {
    clients.add(client);
    return client;
  }

  /**
   * Sends all but the last frame of a message, on a thread of its own, as the broker may not read.
   * Completes with the code that the broker then closes the connection with, or 0 for none.
   */
  CompletableFuture<Integer> sendUnfinished(RawClient client, String queue, int size) {
    add(client);
    var closedWith = new CompletableFuture<Integer>();
    new Thread(
            () -> {
              try {
                client.beginPublish(1, queue);
                client.send(RawFrame.header(1, size));
                for (int sent = FRAME_BYTES; sent < size; sent += FRAME_BYTES) {
                  client.send(RawFrame.body(1, new byte[FRAME_BYTES]));
                }
                closedWith.complete(client.readRefusal().code());
              } catch (IOException | AssertionError e) {
                closedWith.complete(0);
              }
            })
        .start();
    return closedWith;
  }

  @Override
  public void close() throws IOException {
    for (RawClient client : clients) {
      client.close();
    }
  }
}
