package dev.warren.routing;

import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.ReplyCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Routes each message to a random one of the destinations that are not another node's own. */
final class LocalRandomRouter<D extends Destination> extends RandomRouter<D> {
  @Override
  public void check(String key, FieldTable arguments) {
    if (!key.isEmpty()) {
      throw new AmqpException(
          ReplyCode.PRECONDITION_FAILED, "Non empty binding '" + key + "' key not permitted");
    }
  }

  @Override
  @Nullable D choose(List<D> bound, List<String> keys) {
    List<D> local = bound.stream().filter(Destination::isLocal).toList();
    return local.isEmpty() ? null : super.choose(local, keys);
  }
}
