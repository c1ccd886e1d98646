package dev.warren.broker.topology;

import dev.warren.broker.access.NamePattern;
import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.Permission;
import dev.warren.broker.access.User;
import dev.warren.broker.policy.Policy;
import dev.warren.codec.FieldTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The limits, operator policies and users that a virtual host gets when it is created. */
public record VhostDefaults(
    List<Limits> limits, List<OperatorPolicy> policies, List<Account> accounts) {
  static final VhostDefaults NONE = new VhostDefaults(List.of(), List.of(), List.of());

  public record Limits(String vhostPattern, FieldTable values) {}

  public record OperatorPolicy(
      String vhostPattern,
      String name,
      String queuePattern,
      String applyTo,
      FieldTable definition) {}

  /**
   * A user and its permissions.
   *
   * @param password empty for none
   */
  public record Account(
      String vhostPattern,
      String name,
      String password,
      List<String> tags,
      String configure,
      String write,
      String read) {
    private User user(PasswordHash.Algorithm hashing) {
      PasswordHash hash =
          password.isEmpty() ? PasswordHash.NONE : PasswordHash.of(hashing, password);
      return new User(name, hash, tags, FieldTable.EMPTY);
    }

    /** Leaves out the password. */
    @Override
    public String toString() {
      return name;
    }
  }

  List<Change> changesFor(
      VhostDefinition created, Predicate<String> userExists, PasswordHash.Algorithm hashing) {
    String vhost = created.name();
    Predicate<String> matches = pattern -> new NamePattern(pattern).matches(vhost);
    List<Change> changes = new ArrayList<>();
    limits.stream()
        .filter(each -> created.limits().isEmpty() && matches.test(each.vhostPattern))
        .findFirst()
        .ifPresent(first -> changes.add(new Change.PutVhost(created.withLimits(first.values))));
    for (OperatorPolicy each : policies) {
      if (matches.test(each.vhostPattern)) {
        changes.add(
            new Change.PutPolicy(
                new Policy(
                    vhost, true, each.name, each.queuePattern, each.applyTo, 0, each.definition)));
      }
    }
    for (Account each : accounts) {
      if (matches.test(each.vhostPattern)) {
        if (!userExists.test(each.name)) {
          changes.add(new Change.PutUser(each.user(hashing)));
        }
        changes.add(
            new Change.PutPermission(
                new Permission(vhost, each.name, each.configure, each.write, each.read)));
      }
    }
    return changes;
  }
}
