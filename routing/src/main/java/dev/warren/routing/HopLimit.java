package dev.warren.routing;

import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.ReplyCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides which messages a federation link may carry: those that have crossed fewer than {@code
 * maxHops} links, and have not yet been in the cluster and virtual host that it leads to.
 */
public record HopLimit(long maxHops, @Nullable String site, @Nullable String vhost) {
  /** The header that lists where a message has been, the latest place first. */
  public static final String RECEIVED_FROM = "x-received-from";

  /**
   * The binding argument that lists the brokers that a federated binding came from, nearest first.
   */
  public static final String BOUND_FROM = "x-bound-from";

  private static final String MAX_HOPS = "x-max-hops";
  private static final String SITE = "x-downstream-name";
  private static final String VHOST = "x-downstream-vhost";

  static HopLimit of(FieldTable exchangeArguments) {
    Long maxHops = exchangeArguments.number(MAX_HOPS);
    if (maxHops == null) {
      String fault = exchangeArguments.get(MAX_HOPS) == null ? "missing" : "must be of type long";
      throw new AmqpException(ReplyCode.PRECONDITION_FAILED, "Argument " + MAX_HOPS + " " + fault);
    }
    return new HopLimit(maxHops, exchangeArguments.text(SITE), exchangeArguments.text(VHOST));
  }

  /** The arguments of an {@code x-federation-upstream} exchange that applies this limit. */
  public FieldTable toArguments() {
    FieldTable.Builder arguments = FieldTable.builder().put(MAX_HOPS, maxHops);
    if (site != null && vhost != null) {
      arguments.put(SITE, site).put(VHOST, vhost);
    }
    return arguments.build();
  }

  /** Whether a message with this {@link #RECEIVED_FROM} header may cross the link. */
  public boolean admits(@Nullable FieldValue receivedFrom) {
    return !(receivedFrom instanceof FieldValue.Array places)
        || (places.values().size() < maxHops && !names(places.values(), site, vhost));
  }

  /** Whether a message's or a binding's list of places includes this site and virtual host. */
  public static boolean names(
      List<FieldValue> places, @Nullable String site, @Nullable String vhost) {
    return site != null
        && vhost != null
        && places.stream()
            .anyMatch(
                entry ->
                    entry instanceof FieldValue.Table place
                        && site.equals(place.value().text("cluster-name"))
                        && vhost.equals(place.value().text("vhost")));
  }
}
