package dev.warren.auth.ldap;

import dev.warren.broker.login.Question.Subject;
import dev.warren.server.tls.DiallingTls;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings under {@code auth_ldap}.
 *
 * @param userDnPattern gives a user's DN or, with a lookup, the value to search for
 * @param userBindPattern gives the name to bind with
 * @param otherBind who runs the queries; null for the user
 * @param logs whether each decision is logged
 */
public record LdapOptions(
    Servers servers,
    String userDnPattern,
    String userBindPattern,
    @Nullable Lookup lookup,
    @Nullable Bind otherBind,
    Map<Subject, Query> queries,
    Map<String, Query> tagQueries,
    boolean logs) {
  /** How a connection is protected. */
  public enum Encryption {
    NONE,
    TLS,
    START_TLS
  }

  /**
   * Where the directory is, and how to reach it.
   *
   * @param serverName what their certificates must name; null for each one's host
   * @param timeout for one server
   */
  public record Servers(
      List<String> hosts,
      int port,
      Encryption encryption,
      DiallingTls tls,
      @Nullable String serverName,
      Duration timeout,
      Duration connectionAge,
      int poolSize) {}

  /**
   * A search for a user's DN.
   *
   * @param bind who searches before the user binds; null if the user searches afterwards
   */
  public record Lookup(String base, String attribute, @Nullable Bind bind) {}

  /** A name and a password for the directory. */
  public record Bind(String name, String password) {
    public static final Bind ANONYMOUS = new Bind("", "");

    /** Leaves out the password. */
    @Override
    public String toString() {
      return name;
    }
  }
}
