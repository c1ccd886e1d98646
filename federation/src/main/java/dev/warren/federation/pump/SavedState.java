package dev.warren.federation.pump;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.concurrent.CompletableFuture;

/** Small values that one link keeps through restarts, on whichever node it runs. */
public interface SavedState {
  /** Returns a missing node if there is no such value. */
  JsonNode read(String name);

  /** Completes on the link's loop, once the value is durable. */
  CompletableFuture<Void> write(String name, JsonNode value);
}
