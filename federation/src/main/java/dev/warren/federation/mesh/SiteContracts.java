package dev.warren.federation.mesh;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import dev.warren.broker.contract.Contract;
import dev.warren.broker.contract.ContractDefinition;
import dev.warren.broker.contract.Contracts;
import dev.warren.broker.json.Document;
import dev.warren.codec.record.RecordCodec;
import dev.warren.codec.record.Tag;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The contracts on one site's mesh exchanges, as it tells them to a peer.
 *
 * @param more whether it has further ones, which did not fit
 */
@Tag("Contracts")
public record SiteContracts(@Tag("contracts") List<Summary> contracts, @Tag("more") boolean more) {
  /** With the rest of an update, this stays within a frame of 64 KiB. */
  private static final int MAX_BYTES = 20 << 10;

  private static final ObjectWriter SORTED =
      Document.JSON.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);

  /** A contract, with a digest in place of its schema. */
  @Tag("Contract")
  public record Summary(
      @Tag("name") String name,
      @Tag("version") long version,
      @Tag("exchange") String exchange,
      @Tag("routingKey") String routingKey,
      @Tag("mode") String mode,
      @Tag("digest") String digest) {
    private boolean coversSameAs(Summary other) {
      return exchange.equals(other.exchange) && routingKey.equals(other.routingKey);
    }

    private List<String> differsIn(Summary other) {
      List<String> parts = new ArrayList<>();
      if (!coversSameAs(other)) {
        parts.add("scope");
      }
      if (!digest.equals(other.digest)) {
        parts.add("schema");
      }
      if (!mode.equals(other.mode)) {
        parts.add("mode");
      }
      return parts;
    }
  }

  /**
   * A contract that two sites do not have alike.
   *
   * @param what {@code only here}, {@code only there}, or those of scope, schema and mode that
   *     differ
   */
  public record Difference(String what, @Nullable Summary here, @Nullable Summary there) {}

  public SiteContracts {
    contracts = MeshProtocol.Update.allOf(Summary.class, contracts);
  }

  static SiteContracts of(Contracts all, Predicate<String> exchanges) {
    List<Summary> fitting = new ArrayList<>();
    int bytes = 0;
    for (Contract contract :
        all.all().stream().sorted(Comparator.comparing(Contract::name)).toList()) {
      ContractDefinition definition = contract.definition();
      if (exchanges.test(definition.exchange())) {
        Summary summary =
            new Summary(
                contract.name(),
                all.history(contract.name()).number(),
                definition.exchange(),
                definition.routingKey(),
                definition.mode().wireName(),
                digest(definition.schema()));
        bytes += RecordCodec.toBytes(summary).length;
        if (bytes > MAX_BYTES) {
          return new SiteContracts(fitting, true);
        }
        fitting.add(summary);
      }
    }
    return new SiteContracts(fitting, false);
  }

  private static String digest(JsonNode schema) {
    try {
      return UUID.nameUUIDFromBytes(SORTED.writeValueAsBytes(schema)).toString();
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Compares what the contracts do. Their names and version numbers are each site's own. */
  List<Difference> differencesTo(SiteContracts peer) {
    List<Summary> here = new ArrayList<>(contracts);
    List<Summary> there = new ArrayList<>(peer.contracts);
    List<Difference> found = new ArrayList<>();
    List<BiPredicate<Summary, Summary>> pairings =
        List.of(
            (a, b) -> a.differsIn(b).isEmpty(),
            (a, b) -> a.name.equals(b.name),
            Summary::coversSameAs);
    for (BiPredicate<Summary, Summary> pairing : pairings) {
      for (Summary own : List.copyOf(here)) {
        Summary theirs =
            there.stream().filter(each -> pairing.test(own, each)).findFirst().orElse(null);
        if (theirs != null) {
          here.remove(own);
          there.remove(theirs);
          found.add(new Difference(String.join(", ", own.differsIn(theirs)), own, theirs));
        }
      }
    }
    found.removeIf(pair -> pair.what.isEmpty());
    here.stream()
        .filter(own -> !peer.more)
        .forEach(own -> found.add(new Difference("only here", own, null)));
    there.stream()
        .filter(theirs -> !more)
        .forEach(theirs -> found.add(new Difference("only there", null, theirs)));
    return found;
  }
}
