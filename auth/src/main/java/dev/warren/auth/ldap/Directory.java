package dev.warren.auth.ldap;

import com.unboundid.ldap.sdk.Filter;
import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.ResultCode;
import com.unboundid.ldap.sdk.SearchRequest;
import com.unboundid.ldap.sdk.SearchResultEntry;
import com.unboundid.ldap.sdk.SearchScope;
import dev.warren.broker.login.LoginRefused;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The binds and searches that logins need, on one connection. Each waits for its answer. */
record Directory(LDAPConnection connection) {
  static final Filter ANY = Filter.createPresenceFilter("objectClass");

  /** How servers say that a name or password is wrong, or that an account is locked. */
  private static final Set<ResultCode> REFUSED =
      Set.of(
          ResultCode.INVALID_CREDENTIALS,
          ResultCode.INVALID_DN_SYNTAX,
          ResultCode.NO_SUCH_OBJECT,
          ResultCode.INAPPROPRIATE_AUTHENTICATION,
          ResultCode.INSUFFICIENT_ACCESS_RIGHTS,
          ResultCode.UNWILLING_TO_PERFORM,
          ResultCode.CONSTRAINT_VIOLATION);

  private static final Set<ResultCode> MISSING =
      Set.of(ResultCode.NO_SUCH_OBJECT, ResultCode.INVALID_DN_SYNTAX, ResultCode.REFERRAL);

  /** Throws {@link LoginRefused} if the directory does not accept the user. */
  void bindUser(LdapOptions.Bind user) throws LDAPException {
    try {
      connection.bind(user.name(), user.password());
    } catch (LDAPException e) {
      if (REFUSED.contains(e.getResultCode())) {
        throw new LoginRefused("LDAP says " + e.getResultCode().getName());
      }
      throw e;
    }
  }

  /** Binds with an account from the settings, whose refusal is an outage. */
  void bindService(LdapOptions.Bind account) throws LDAPException {
    try {
      connection.bind(account.name(), account.password());
    } catch (LDAPException e) {
      throw new LDAPException(
          e.getResultCode(), "cannot bind as '" + account + "': " + e.getMessage(), e);
    }
  }

  /** Returns the DNs that match, or nothing at all if the base does not exist. */
  Optional<List<String>> find(String base, SearchScope scope, Filter filter) throws LDAPException {
    return search(base, scope, filter, SearchRequest.NO_ATTRIBUTES)
        .map(entries -> entries.stream().map(SearchResultEntry::getDN).toList());
  }

  List<String> values(String dn, String attribute) throws LDAPException {
    return search(dn, SearchScope.BASE, ANY, attribute).orElse(List.of()).stream()
        .filter(entry -> entry.hasAttribute(attribute))
        .flatMap(entry -> Stream.of(entry.getAttributeValues(attribute)))
        .toList();
  }

  private Optional<List<SearchResultEntry>> search(
      String base, SearchScope scope, Filter filter, String attribute) throws LDAPException {
    try {
      return Optional.ofNullable(
          connection.search(base, scope, filter, attribute).getSearchEntries());
    } catch (LDAPException e) {
      if (MISSING.contains(e.getResultCode())) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
