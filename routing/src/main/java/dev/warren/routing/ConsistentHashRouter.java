package dev.warren.routing;

import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import dev.warren.codec.ReplyCode;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Routes each message to one destination, by weighted rendezvous hashing. A binding's key is its
 * weight.
 *
 * <p>Every destination draws a score from its name and the message's hash, and the lowest wins. So
 * the order of binding plays no part, and a binding that comes or goes moves only the keys that it
 * wins. A destination bound several times counts with its greatest weight. A route takes time in
 * proportion to the number of bindings, whatever their weights.
 */
final class ConsistentHashRouter<D extends Destination> implements Router<D> {
  private static final Pattern INTEGER = Pattern.compile("[+-]?[0-9]+");

  private final HashSource source;
  private final Bag<Member<D>> members = new Bag<>();

  ConsistentHashRouter(HashSource source) {
    this.source = source;
  }

  @Override
  public void check(String key, FieldTable arguments) {
    weight(key);
  }

  @Override
  public void bind(String key, FieldTable arguments, D destination) {
    members.add(member(key, destination));
  }

  @Override
  public void unbind(String key, FieldTable arguments, D destination) {
    members.remove(member(key, destination));
  }

  @Override
  public void route(String routingKey, PropertiesView properties, Consumer<D> sink) {
    Draw<D> draw = new Draw<>(source.hash(routingKey, properties));
    members.forEach(draw);
    if (draw.winner != null) {
      sink.accept(draw.winner);
    }
  }

  @Override
  public boolean dependsOnKeyOnly() {
    return source == HashSource.ROUTING_KEY;
  }

  private Member<D> member(String key, D destination) {
    return new Member<>(
        destination, Hashes.mix(~Hashes.of(destination.hashName())), 1 / weight(key));
  }

  private static double weight(String key) {
    if (!INTEGER.matcher(key).matches()) {
      throw new AmqpException(
          ReplyCode.PRECONDITION_FAILED,
          "The binding key must be an integer: " + ErlangTerm.of(key));
    }
    double weight = Double.parseDouble(key);
    if (weight < 1) {
      throw new AmqpException(
          ReplyCode.PRECONDITION_FAILED, "The binding key must be greater than 0");
    }
    return weight;
  }

  private record Member<D>(D destination, long nameHash, double inverseWeight) {}

  private static final class Draw<D extends Destination> implements Consumer<Member<D>> {
    private final long messageHash;
    private double best = Double.POSITIVE_INFINITY;
    private @Nullable D winner;

    Draw(long messageHash) {
      this.messageHash = messageHash;
    }

    @Override
    public void accept(Member<D> member) {
      double uniform = ((Hashes.mix(messageHash ^ member.nameHash()) >>> 11) + 1) * 0x1p-53;
      // -ln(u) is at least 1 - u, which rules out most members without a logarithm.
      if ((1 - uniform) * member.inverseWeight() > best) {
        return;
      }
      // StrictMath gives the same bits on every node.
      double score = -StrictMath.log(uniform) * member.inverseWeight();
      if (winner == null
          || score < best
          || (score == best && member.destination().hashName().compareTo(winner.hashName()) < 0)) {
        best = score;
        winner = member.destination();
      }
    }
  }
}
