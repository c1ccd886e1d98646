package dev.warren.routing;

import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Routes by a message's headers.
 *
 * <p>Bindings are indexed by condition, so a message meets only those that share a header with it.
 * An {@code any} pattern is filed under each of its conditions. An {@code all} pattern is filed
 * under one, the least crowded, and the rest are tested when that one holds.
 */
final class HeadersRouter<D extends Destination> implements Router<D> {
  private final Map<FieldTable, Group<D>> byArguments = new HashMap<>();
  private final BagIndex<HeaderCondition, Group<D>> byCondition = new BagIndex<>();
  private final Bag<D> unconditional = new Bag<>();

  @Override
  public void check(String key, FieldTable arguments) {
    HeadersPattern.of(arguments);
  }

  @Override
  public void bind(String key, FieldTable arguments, D destination) {
    HeadersPattern pattern = HeadersPattern.of(arguments);
    if (matchesEverything(pattern)) {
      unconditional.add(destination);
    } else {
      byArguments.computeIfAbsent(arguments, unused -> file(pattern)).add(destination);
    }
  }

  @Override
  public void unbind(String key, FieldTable arguments, D destination) {
    Group<D> group = byArguments.get(arguments);
    if (group != null) {
      group.remove(destination);
      if (group.isEmpty()) {
        byArguments.remove(arguments);
        group.filedUnder.forEach(condition -> byCondition.remove(condition, group));
      }
    } else if (matchesEverything(HeadersPattern.of(arguments))) {
      unconditional.remove(destination);
    }
  }

  @Override
  public void route(String routingKey, PropertiesView properties, Consumer<D> sink) {
    unconditional.forEach(sink);
    if (!properties.hasHeaders() || byCondition.isEmpty()) {
      return;
    }
    FieldTable headers = properties.headers();
    Consumer<Group<D>> candidate =
        group -> {
          if (!group.pattern.needsAll() || group.pattern.allHoldFor(headers)) {
            group.forEach(sink);
          }
        };
    headers.forEach(
        (name, value) -> {
          byCondition.forEach(HeaderCondition.presenceOf(name), candidate);
          HeaderCondition equality = new HeaderCondition(name, value);
          if (!equality.asksPresenceOnly()) {
            byCondition.forEach(equality, candidate);
          }
        });
  }

  @Override
  public boolean dependsOnKeyOnly() {
    return false;
  }

  private Group<D> file(HeadersPattern pattern) {
    List<HeaderCondition> conditions =
        pattern.needsAll()
            ? List.of(
                Collections.min(pattern.conditions(), Comparator.comparingInt(byCondition::size)))
            : pattern.conditions();
    Group<D> group = new Group<>(pattern, conditions);
    conditions.forEach(condition -> byCondition.add(condition, group));
    return group;
  }

  private static boolean matchesEverything(HeadersPattern pattern) {
    return pattern.needsAll() && pattern.conditions().isEmpty();
  }

  /** The destinations that are bound with the same arguments. */
  private static final class Group<D> extends Bag<D> {
    final HeadersPattern pattern;
    final List<HeaderCondition> filedUnder;

    Group(HeadersPattern pattern, List<HeaderCondition> filedUnder) {
      this.pattern = pattern;
      this.filedUnder = filedUnder;
    }
  }
}
