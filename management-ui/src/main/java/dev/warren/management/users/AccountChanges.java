package dev.warren.management.users;

import dev.warren.broker.access.User;
import dev.warren.broker.topology.Change;
import dev.warren.management.http.GuardedCommit;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks and commits a request's changes to users, so that an administrator remains and the caller
 * stays logged in.
 */
public final class AccountChanges {
  private final Request request;
  private final Change.ChangeUsers users;
  private final List<Change> changes = new ArrayList<>();

  private AccountChanges(Request request, List<? extends Change> wanted) {
    this.request = request;
    List<User> put = new ArrayList<>();
    Map<String, Boolean> keepsLimits = new LinkedHashMap<>();
    List<String> removed = new ArrayList<>();
    for (Change change : wanted) {
      if (change instanceof Change.PutUser one) {
        put.add(one.user());
        keepsLimits.merge(one.user().name(), one.keepLimits(), Boolean::logicalAnd);
      } else if (change instanceof Change.RemoveUser one) {
        removed.add(one.user());
      } else {
        changes.add(change);
      }
    }
    keepsLimits.values().removeIf(keeps -> !keeps);
    users = new Change.ChangeUsers(put, removed, List.copyOf(keepsLimits.keySet()), changes.size());
    if (request.caller().isOperator()) {
      // The operator needs no user to get back in, so its changes may remove the last
      // administrator.
      changes.clear();
      changes.addAll(wanted);
    } else {
      changes.add(0, users);
    }
  }

  /**
   * Answers 400 if no administrator would be left, which only a stopped node's files could undo.
   */
  public static AccountChanges check(Request request, List<? extends Change> changes) {
    AccountChanges accounts = new AccountChanges(request, changes);
    accounts.requireAdministrator();
    return accounts;
  }

  private void requireAdministrator() {
    if (!request.caller().isOperator() && !users.leavesAdministrator(request.topology().users())) {
      throw HttpError.badRequest(
          "this would leave no administrator. One user must keep a password and the tag"
              + " 'administrator', without 'viewer'; give another user those first");
    }
  }

  /** The caller's account as it would be, or null if it is deleted. */
  public @Nullable User own() {
    return users.appliedTo(request.topology().users()).get(request.caller().principal().id());
  }

  /** Commits the changes. A console that changes its own password stays logged in. */
  public void commitWith(Consumer<List<Change>> commit) {
    users.put().stream()
        .filter(user -> user.name().equals(request.caller().principal().id()))
        .forEach(own -> request.caller().keepLoginWith(own.password()));
    GuardedCommit.run(() -> commit.accept(changes), this::requireAdministrator);
  }
}
