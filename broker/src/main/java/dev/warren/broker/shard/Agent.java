package dev.warren.broker.shard;

import java.io.IOException;

/** What a {@link ShardThread} runs. */
interface Agent {
  /** Does what has arrived, without waiting, and returns the time when it must next be called. */
  long step();

  /** Whether there is something to finish before a stop. */
  boolean hasWork();

  void stop() throws IOException;
}
