package dev.warren.federation.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.warren.broker.node.Nodes;
import dev.warren.concurrent.Futures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Asks the other running nodes about their links, in JSON. */
final class OtherNodes {
  private static final long ANSWER_MS = 2_000;
  private static final ObjectMapper JSON = new ObjectMapper();

  private OtherNodes() {}

  /** Returns the answers by node. One that fails or takes too long has an empty answer. */
  static <T> CompletableFuture<Map<String, Optional<T>>> ask(
      Nodes nodes, String service, Object question, Class<T> answer) {
    return ask(nodes, service, question, answer, ANSWER_MS);
  }

  static <T> CompletableFuture<Map<String, Optional<T>>> ask(
      Nodes nodes, String service, Object question, Class<T> answer, long waitMs) {
    Map<String, CompletableFuture<Optional<T>>> asked = new HashMap<>();
    for (Nodes.Status node : nodes.all()) {
      if (node.running() && !node.name().equals(nodes.self())) {
        asked.put(
            node.name(),
            nodes
                .call(node.name(), service, write(question))
                .thenApply(bytes -> Optional.of(read(bytes, answer)))
                .exceptionally(failure -> Optional.empty())
                .completeOnTimeout(Optional.empty(), waitMs, TimeUnit.MILLISECONDS));
      }
    }
    return Futures.all(asked.values())
        .thenApply(
            done -> {
              Map<String, Optional<T>> answers = new HashMap<>();
              asked.forEach((node, each) -> answers.put(node, each.join()));
              return answers;
            });
  }

  static byte[] write(Object value) {
    try {
      return JSON.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String text(Object value) {
    return new String(write(value), UTF_8);
  }

  static <T> T read(byte[] bytes, Class<T> type) {
    try {
      return JSON.readValue(bytes, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
