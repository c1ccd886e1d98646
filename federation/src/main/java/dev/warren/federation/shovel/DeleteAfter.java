package dev.warren.federation.shovel;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.federation.definition.ShovelSpec.Source;
import dev.warren.federation.link.Attempt;
import java.util.concurrent.CompletableFuture;

/**
 * Counts a shovel's messages towards {@code src-delete-after}, across restarts, moves and edits.
 */
final class DeleteAfter {
  private static final String STATE = "quota";

  private final Attempt attempt;
  private final String terms;
  private final long limit;

  /** It counts anew for another queue, or another {@code deleteAfter}. */
  DeleteAfter(Attempt attempt, String queue, long deleteAfter, long waiting) {
    this.attempt = attempt;
    this.terms = deleteAfter + " " + queue;
    JsonNode saved = attempt.state().read(STATE);
    if (saved.path("terms").asText().equals(terms)) {
      attempt.progress().restore(saved);
      limit = saved.path("limit").asLong();
    } else {
      limit =
          deleteAfter == Source.QUEUE_LENGTH ? attempt.progress().done() + waiting : deleteAfter;
    }
  }

  long limit() {
    return limit;
  }

  CompletableFuture<?> save() {
    return attempt
        .state()
        .write(STATE, attempt.progress().counts().put("terms", terms).put("limit", limit));
  }
}
