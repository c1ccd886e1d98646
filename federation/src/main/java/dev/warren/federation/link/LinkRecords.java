package dev.warren.federation.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.broker.Broker;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Parameter;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Keeps links' permanent ids and paused flags in hidden parameters, which all nodes share. */
final class LinkRecords {
  private static final String PAUSED = "link-paused";

  private LinkRecords() {}

  /** Derives a link's id from a random one of the cluster, whose name can change or be shared. */
  static CompletableFuture<String> identity(Broker broker, LinkId link) {
    Parameter drawn =
        new Parameter(
            Parameter.GLOBAL, Parameter.IDENTITY, "", '"' + UUID.randomUUID().toString() + '"');
    CompletableFuture<Void> stored =
        broker.topology().parameter(Parameter.GLOBAL, Parameter.IDENTITY, "") == null
            ? broker.topologyLog().commitOrGiveUp(List.of(new Change.PutParameter(drawn)))
            : CompletableFuture.completedFuture(null);
    return stored.thenApply(
        done -> {
          Parameter own = broker.topology().parameter(Parameter.GLOBAL, Parameter.IDENTITY, "");
          return HexFormat.of().toHexDigits(hash(Objects.requireNonNull(own).json() + link.key()));
        });
  }

  static long hash(String text) {
    UUID digest = UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
    return digest.getMostSignificantBits() ^ digest.getLeastSignificantBits();
  }

  static boolean isPaused(Broker broker, LinkId link) {
    return broker.topology().parameter(Parameter.GLOBAL, PAUSED, link.key()) != null;
  }

  static CompletableFuture<Void> setPaused(Broker broker, LinkId link, boolean paused) {
    Change change =
        paused
            ? new Change.PutParameter(new Parameter(Parameter.GLOBAL, PAUSED, link.key(), "true"))
            : new Change.RemoveParameter(Parameter.GLOBAL, PAUSED, link.key());
    return broker.topologyLog().commitOrGiveUp(List.of(change));
  }
}
