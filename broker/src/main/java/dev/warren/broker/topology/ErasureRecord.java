package dev.warren.broker.topology;

import dev.warren.codec.record.Tag;
import dev.warren.queues.state.Erasure;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An erasure and how far it has come, as the topology keeps it. Records of one erasure are merged,
 * so each node and site reports only its own part.
 *
 * @param settled whether its cutoff is final. Until then it only keeps copies from being made
 * @param user who asked for it; empty if a mesh peer did
 * @param finishedMs zero while it is running
 */
@Tag("ErasureRecord")
public record ErasureRecord(
    @Tag("erasure") Erasure erasure,
    @Tag("settled") boolean settled,
    @Tag("user") String user,
    @Tag("finishedMs") long finishedMs,
    @Tag("parts") List<Part> parts) {
  // The places of the parts: a mesh peer, and each node's queues and files. These are stored, so
  // never change one.
  public static final String SITE = "site";
  public static final String QUEUES = "queues";
  public static final String FILES = "files";
  public static final String SET_ASIDE = "set-aside files";

  /**
   * A part of the work that is over.
   *
   * @param by a node of this cluster or, for {@link #SITE}, a mesh peer
   */
  @Tag("ErasurePart")
  public record Part(
      @Tag("by") String by,
      @Tag("place") String place,
      @Tag("refused") boolean refused,
      @Tag("counts") List<Count> counts) {}

  /**
   * How many messages were found in one queue, or in something else of this kind.
   *
   * @param source who counted them: a shard, whose replicas all report the same, or a node
   */
  @Tag("ErasureCount")
  public record Count(
      @Tag("source") String source,
      @Tag("kind") String kind,
      @Tag("name") String name,
      @Tag("messages") long messages) {
    /** The kind that counts events of the trail, which are no messages. */
    public static final String TRAIL = "trail";

    public Count {
      Objects.requireNonNull(source);
      Objects.requireNonNull(kind);
      Objects.requireNonNull(name);
    }

    public boolean isOfAnExchange() {
      return kind.endsWith("-exchange");
    }
  }

  /** Returns a record whose commit sets every node to work. */
  public static ErasureRecord of(Erasure erasure, String user) {
    return new ErasureRecord(erasure, true, user, 0, List.of());
  }

  public boolean isDone() {
    return finishedMs > 0;
  }

  public @Nullable Part part(String by, String place) {
    return parts.stream()
        .filter(part -> part.by.equals(by) && part.place.equals(place))
        .findAny()
        .orElse(null);
  }

  /** Returns the change that adds a part. */
  public Change noting(Part part) {
    return new Change.PutErasure(new ErasureRecord(erasure, settled, user, 0, List.of(part)));
  }

  public Change finishing(long nowMs) {
    return new Change.PutErasure(new ErasureRecord(erasure, settled, user, nowMs, List.of()));
  }

  /** Returns what has been found at this site so far, with one count for each queue. */
  public List<Count> counts() {
    Map<List<String>, Long> bySource = new HashMap<>();
    parts.stream()
        .filter(part -> !part.place.equals(SITE))
        .flatMap(part -> part.counts.stream())
        .forEach(
            count ->
                bySource.merge(
                    List.of(count.kind, count.name, count.source), count.messages, Math::max));
    Map<List<String>, Long> sums = new HashMap<>();
    bySource.forEach((key, messages) -> sums.merge(key.subList(0, 2), messages, Long::sum));
    return sums.entrySet().stream()
        .map(sum -> new Count("", sum.getKey().get(0), sum.getKey().get(1), sum.getValue()))
        .sorted(Comparator.comparing(Count::name).thenComparing(Count::kind))
        .toList();
  }

  ErasureRecord merge(ErasureRecord later) {
    return new ErasureRecord(
        settled ? erasure : later.erasure,
        settled || later.settled,
        user,
        isDone() ? finishedMs : later.finishedMs,
        Stream.concat(
                parts.stream(),
                later.parts.stream().filter(part -> part(part.by, part.place) == null))
            .toList());
  }
}
