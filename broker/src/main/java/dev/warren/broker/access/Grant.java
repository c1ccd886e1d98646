package dev.warren.broker.access;

import java.util.EnumMap;
import java.util.Map;

/**
 * The compiled patterns of a user's permission, which say whether an action on a name is allowed.
 */
public final class Grant {
  private static final String EVERYTHING = ".*";

  private final Map<Action, String> sources = new EnumMap<>(Action.class);
  private final Map<Action, NamePattern> patterns = new EnumMap<>(Action.class);

  private Grant() {}

  public static Grant of(Permission permission) {
    return new Grant()
        .with(Action.CONFIGURE, permission.configure())
        .with(Action.WRITE, permission.write())
        .with(Action.READ, permission.read());
  }

  public static Grant of(TopicPermission permission) {
    return new Grant()
        .with(Action.WRITE, permission.expand(permission.write()))
        .with(Action.READ, permission.expand(permission.read()));
  }

  private Grant with(Action action, String regex) {
    sources.put(action, regex);
    patterns.put(action, new NamePattern(regex.isEmpty() ? "^$" : regex));
    return this;
  }

  public boolean allows(Action action, String name) {
    NamePattern pattern = patterns.get(action);
    return EVERYTHING.equals(sources.get(action)) || (pattern != null && pattern.matches(name));
  }
}
