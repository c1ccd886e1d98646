package dev.warren.management.users;

import dev.warren.broker.access.User;
import dev.warren.broker.topology.Change;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.management.http.Tag;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a request's changes mean for those who manage the broker, its own caller included. */
public final class AccountChanges {
  private final Request request;
  private final Map<String, User> after = new HashMap<>();
  private boolean setsOwn;

  private AccountChanges(Request request) {
    this.request = request;
  }

  /**
   * Answers 400 if no administrator would be left, which only a stopped node's files could undo.
   */
  public static AccountChanges check(Request request, List<? extends Change> changes) {
    AccountChanges accounts = new AccountChanges(request);
    request.topology().users().forEach(user -> accounts.after.put(user.name(), user));
    for (Change change : changes) {
      if (change instanceof Change.PutUser put) {
        accounts.after.put(put.user().name(), put.user());
        accounts.setsOwn |= put.user().name().equals(request.caller().name());
      } else if (change instanceof Change.RemoveUser remove) {
        accounts.after.remove(remove.user());
      }
    }
    if (!hasAdministrator(accounts.after.values())) {
      throw HttpError.badRequest(
          "this would leave no administrator. One user must keep a password and the tag"
              + " 'administrator', without 'viewer'; give another user those first");
    }
    return accounts;
  }

  private static boolean hasAdministrator(Collection<User> users) {
    return users.stream()
        .anyMatch(
            user ->
                user.hasPassword()
                    && Tag.ADMINISTRATOR.isMetBy(user.tags())
                    && !Tag.VIEWER.isMetBy(user.tags()));
  }

  /** The caller's account as it would be, or null if it is deleted. */
  public @Nullable User own() {
    return after.get(request.caller().name());
  }

  /** Call it before the commit, so that a console that changes its own password stays logged in. */
  public void keepCallerLoggedIn() {
    User own = own();
    if (own != null && setsOwn) {
      request.caller().keepLoginWith(own.password());
    }
  }
}
