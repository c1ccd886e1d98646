package dev.warren.federation.mesh;

import dev.warren.broker.topology.Refusals;
import dev.warren.codec.record.Tag;
import dev.warren.concurrent.Futures;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries questions and answers over one mesh connection, in both directions. They are compressed,
 * and ride on its updates in parts, so the link never waits for one. Only the link's thread uses
 * it.
 */
final class MeshCalls {
  static final long WAIT_MS = 3_000;

  private static final Logger LOG = LoggerFactory.getLogger(MeshCalls.class);
  private static final int CHARS_PER_UPDATE = 32 << 10;
  private static final int PART_OVERHEAD_CHARS = 128;
  private static final int MAX_CHARS = 1 << 20;
  private static final int MAX_ANSWER_BYTES = 16 << 20;
  private static final int MAX_QUESTION_BYTES = 64 << 10;
  private static final int MAX_SERVED = 16;
  private static final int MAX_UNSENT = 256;

  enum Kind {
    @Tag("QUESTION")
    QUESTION,
    @Tag("ANSWER")
    ANSWER,
    @Tag("FAILURE")
    FAILURE
  }

  /**
   * A piece of a question or an answer. The pieces of one follow each other.
   *
   * @param data in base 64; for a failure, its reason
   */
  @Tag("CallPart")
  record Part(
      @Tag("id") long id,
      @Tag("kind") Kind kind,
      @Tag("service") String service,
      @Tag("data") String data,
      @Tag("more") boolean more) {
    Part {
      Objects.requireNonNull(kind);
      Objects.requireNonNull(service);
      Objects.requireNonNull(data);
    }
  }

  private final MeshCaller peer;
  private final Map<String, MeshService> services;
  private final Deque<Part> unsent = new ArrayDeque<>();
  private final Map<Long, CompletableFuture<String>> awaited = new HashMap<>();
  private final StringBuilder arriving = new StringBuilder();
  private long lastId;
  private int served;
  private boolean justSent;

  MeshCalls(MeshCaller peer, Map<String, MeshService> services) {
    this.peer = peer;
    this.services = services;
  }

  CompletableFuture<byte[]> ask(String service, byte[] question) {
    if (unsent.size() >= MAX_UNSENT) {
      return CompletableFuture.failedFuture(new IOException("too many questions wait for it"));
    }
    long id = ++lastId;
    CompletableFuture<String> answer = new CompletableFuture<>();
    awaited.put(id, answer);
    unsent.add(new Part(id, Kind.QUESTION, service, pack(question), false));
    return answer
        .orTimeout(WAIT_MS, TimeUnit.MILLISECONDS)
        .whenCompleteAsync((data, failure) -> awaited.remove(id), peer.executor())
        .thenApplyAsync(data -> unpack(data, MAX_ANSWER_BYTES));
  }

  /** Whether a call is under way, so that updates should follow each other quickly. */
  boolean isBusy() {
    return justSent || served > 0 || !awaited.isEmpty() || !unsent.isEmpty();
  }

  List<Part> nextParts() {
    List<Part> parts = new ArrayList<>();
    for (int room = CHARS_PER_UPDATE; room > 0 && !unsent.isEmpty(); ) {
      Part next = unsent.removeFirst();
      if (next.data.length() > room) {
        unsent.addFirst(
            new Part(next.id, next.kind, next.service, next.data.substring(room), false));
        next = new Part(next.id, next.kind, next.service, next.data.substring(0, room), true);
      }
      parts.add(next);
      room -= next.data.length() + PART_OVERHEAD_CHARS;
    }
    justSent = !parts.isEmpty();
    return parts;
  }

  void receive(Part part) {
    if (arriving.append(part.data).length() > MAX_CHARS) {
      throw Refusals.precondition("a mesh call is too large");
    } else if (part.more) {
      return;
    }
    String data = arriving.toString();
    arriving.setLength(0);
    CompletableFuture<String> answer = awaited.get(part.id);
    if (part.kind == Kind.QUESTION) {
      serve(part.id, services.get(part.service), data);
    } else if (answer != null && part.kind == Kind.ANSWER) {
      answer.complete(data);
    } else if (answer != null) {
      answer.completeExceptionally(new IOException(data));
    }
  }

  private void serve(long id, @Nullable MeshService service, String question) {
    if (service == null || served + unsent.size() >= MAX_SERVED) {
      reply(id, Kind.FAILURE, service == null ? "its Warren is too old for this" : "it is busy");
      return;
    }
    served++;
    Futures.whenDoneOn(
        peer.executor(),
        CompletableFuture.completedFuture(question)
            .thenCompose(data -> service.answer(peer, unpack(data, MAX_QUESTION_BYTES)))
            .thenApplyAsync(MeshCalls::pack)
            .orTimeout(WAIT_MS, TimeUnit.MILLISECONDS),
        (answer, failure) -> {
          served--;
          if (answer == null) {
            LOG.warn("Could not answer site '{}': {}", peer.site(), String.valueOf(failure));
            reply(id, Kind.FAILURE, "it could not answer; see its log");
          } else if (answer.length() > MAX_CHARS) {
            reply(id, Kind.FAILURE, "its answer is too large");
          } else {
            reply(id, Kind.ANSWER, answer);
          }
        });
  }

  private void reply(long id, Kind kind, String data) {
    if (unsent.size() < MAX_UNSENT) {
      unsent.add(new Part(id, kind, "", data, false));
    }
  }

  void close() {
    List.copyOf(awaited.values())
        .forEach(answer -> answer.completeExceptionally(new IOException("the link has closed")));
  }

  private static String pack(byte[] bytes) {
    try (InputStream in = new DeflaterInputStream(new ByteArrayInputStream(bytes))) {
      return Base64.getEncoder().encodeToString(in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] unpack(String data, int maxBytes) {
    try (InputStream in =
        new InflaterInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(data)))) {
      byte[] bytes = in.readNBytes(maxBytes);
      if (in.read() >= 0) {
        throw new IOException("a mesh call is too large");
      }
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
