package dev.warren.routing;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Routes each message along a random binding. */
class RandomRouter<D extends Destination> extends ChoosingRouter<D> {
  @Override
  @Nullable D choose(List<D> bound, List<String> keys) {
    return bound.get(ThreadLocalRandom.current().nextInt(bound.size()));
  }

  @Override
  public final boolean dependsOnKeyOnly() {
    return false;
  }
}
