package dev.warren.routing;

import java.util.List;

/** Routes by the hash of a message's keys, modulo the number of bindings. */
final class ModulusHashRouter<D extends Destination> extends ChoosingRouter<D> {
  @Override
  D choose(List<D> bound, List<String> keys) {
    return bound.get(ErlangHash.of(keys) % bound.size());
  }

  @Override
  public boolean dependsOnKeyOnly() {
    return true;
  }
}
