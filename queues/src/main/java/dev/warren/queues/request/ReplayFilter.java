package dev.warren.queues.request;

import dev.warren.queues.state.KeyHash;
import org.jspecify.annotations.Nullable;

/**
 * Selects the records that a replay copies from a stream.
 *
 * @param routingKey a topic pattern
 * @param currentOnly whether to take only the present record of each key
 */
public record ReplayFilter(
    @Nullable String routingKey, @Nullable KeyHash key, boolean currentOnly) {}
