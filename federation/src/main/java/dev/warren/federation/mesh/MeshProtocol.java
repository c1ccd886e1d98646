package dev.warren.federation.mesh;

import dev.warren.broker.topology.MeshSubscription;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.Octets;
import dev.warren.codec.record.RecordCodec;
import dev.warren.codec.record.Tag;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The messages that the two ends of a mesh link send in turn: a greeting each, then updates for as
 * long as it lasts. A later version may add components.
 */
sealed interface MeshProtocol {
  /**
   * Names the sending site and the site that it means to reach.
   *
   * @param proof always the same from one site to one peer, and known to nobody else
   */
  @Tag("Greeting")
  record Greeting(@Tag("from") String from, @Tag("to") String to, @Tag("proof") String proof)
      implements MeshProtocol {
    public Greeting {
      Objects.requireNonNull(from);
      Objects.requireNonNull(to);
      Objects.requireNonNull(proof);
    }

    @Override
    public String toString() {
      return "Greeting[" + from + ", " + to + "]";
    }
  }

  /**
   * How the sender's subscriptions have changed since its last update on this connection.
   *
   * @param more whether there are changes that did not fit
   * @param sees the sites that it has a link with
   * @param refused why it does not serve some of the receiver's subscriptions
   * @param blockedReason from the site that dials: why events cannot cross, in either direction
   * @param parked the receiver's events that the sender has parked; null from an older Warren
   * @param contracts the sender's, if they have changed
   * @param erasures null from an older Warren
   */
  @Tag("News")
  record Update(
      @Tag("added") List<MeshSubscription> added,
      @Tag("removed") List<MeshSubscription> removed,
      @Tag("more") boolean more,
      @Tag("sees") List<String> sees,
      @Tag("refused") List<String> refused,
      @Tag("obstacle") @Nullable String blockedReason,
      @Tag("parked") @Nullable ParkedEvents parked,
      @Tag("contracts") @Nullable SiteContracts contracts,
      @Tag("calls") List<MeshCalls.Part> calls,
      @Tag("erasures") @Nullable ErasureNews erasures)
      implements MeshProtocol {
    public Update {
      added = allOf(MeshSubscription.class, added);
      removed = allOf(MeshSubscription.class, removed);
      sees = allOf(String.class, sees);
      refused = allOf(String.class, refused);
    }

    Update with(ErasureNews news) {
      return new Update(
          added,
          removed,
          more || news.hasMore(),
          sees,
          refused,
          blockedReason,
          parked,
          contracts,
          calls,
          news);
    }

    /** A list from the wire may hold anything. */
    static <T> List<T> allOf(Class<T> type, List<?> list) {
      return list.stream().map(type::cast).toList();
    }
  }

  static MeshProtocol decode(Octets bytes) {
    try {
      return RecordCodec.fromBytes(bytes.toByteArray(), MeshProtocol.class);
    } catch (RuntimeException malformed) {
      throw Refusals.precondition("malformed mesh message");
    }
  }

  default Octets encode() {
    return Octets.copyOf(RecordCodec.toBytes(this));
  }
}
