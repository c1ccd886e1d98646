package dev.warren.broker.login;

import dev.warren.broker.access.LoopbackUsers;
import dev.warren.broker.access.User;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.codec.Octets;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Someone who has logged in, with its tags and rights. It need not be a user of the topology. */
public final class Principal {
  /** Whoever can change the node's files. It has every permission. */
  public static final Principal OPERATOR =
      new Principal(
          Parameter.OPERATOR,
          AuthBackend.INTERNAL,
          null,
          List.of("administrator"),
          new InternalRights(Parameter.OPERATOR, true),
          null);

  /** The backend whose user it is. */
  final String backend;

  /** The tags that are not its account's. */
  final List<String> givenTags;

  private final String name;
  private final String id;
  private final @Nullable Topology accounts;
  private final Rights rights;
  private final @Nullable Instant expiry;

  /** It has {@code accounts} if it is one of the broker's own users. */
  Principal(
      String name,
      String backend,
      @Nullable Topology accounts,
      List<String> givenTags,
      Rights rights,
      @Nullable Instant expiry) {
    this.name = name;
    this.backend = backend;
    this.id = backend.equals(AuthBackend.INTERNAL) ? name : backend + ":" + name;
    this.accounts = accounts;
    this.givenTags = List.copyOf(givenTags);
    this.rights = rights;
    this.expiry = expiry;
  }

  /**
   * Makes a user of the backend that gave these rights.
   *
   * @param expiry when its connections are closed, unless they are renewed; null for never
   * @throws LoginRefused if the name is empty or too long
   */
  public static Principal outside(
      String name, List<String> tags, Rights rights, @Nullable Instant expiry) {
    return outside(rights.backend(), name, tags, rights, expiry);
  }

  /**
   * Makes a user of one of a backend's several sources, whose names say nothing of each other's.
   */
  public static Principal outside(
      String source, String name, List<String> tags, Rights rights, @Nullable Instant expiry) {
    if (name.isEmpty() || !Octets.fitsShortString(name)) {
      throw new LoginRefused("a user's name must be 1 to 255 bytes long");
    }
    return new Principal(name, source, null, tags, rights, expiry);
  }

  static Principal internal(Topology topology, String name) {
    return new Principal(
        name, AuthBackend.INTERNAL, topology, List.of(), new InternalRights(name, true), null);
  }

  /**
   * Returns this user with the rights that another backend has for its name, and the tags of both.
   * If either is the internal backend, it is that user of the broker's.
   */
  Principal authorizedBy(Principal other) {
    Principal owner = other.accounts == null ? this : other;
    return new Principal(
        name,
        owner.backend,
        owner.accounts,
        union(givenTags, other.givenTags),
        other.isInternal() && !isInternal() ? new InternalRights(name, false) : other.rights,
        expiry == null || (other.expiry != null && other.expiry.isBefore(expiry))
            ? other.expiry
            : expiry);
  }

  /** For work that goes on to its end once it has been allowed. */
  public Principal withoutExpiry() {
    return expiry == null ? this : new Principal(name, backend, accounts, givenTags, rights, null);
  }

  /** What people and messages call it. Users of two backends may share one. */
  public String name() {
    return name;
  }

  /** Says who owns a thing: an internal user's name, or such as {@code ldap:alice}. */
  public String id() {
    return id;
  }

  public List<String> tags() {
    User account = account();
    if (account == null) {
      return givenTags;
    }
    return givenTags.isEmpty() ? account.tags() : union(givenTags, account.tags());
  }

  public Rights rights() {
    return rights;
  }

  public @Nullable Instant expiry() {
    return expiry;
  }

  public boolean hasExpired(Instant now) {
    return expiry != null && !now.isBefore(expiry);
  }

  /** Its entry among the broker's own users, as that is now. */
  public @Nullable User account() {
    return accounts == null ? null : accounts.user(name);
  }

  public boolean isDeleted() {
    return accounts != null && account() == null;
  }

  /** Whether the topology alone has let it in, and says what it may do. */
  public boolean isInternal() {
    return rights instanceof InternalRights own && own.provesLogin();
  }

  public boolean isAdministrator() {
    return tags().contains("administrator");
  }

  /** Whether it may log in only from this machine, with this password. */
  public boolean needsLoopback(LoopbackUsers users, String password) {
    return users.restricts(name, password) || (!isInternal() && users.namesInAnySpelling(name));
  }

  public boolean isOperator() {
    return id.equals(Parameter.OPERATOR);
  }

  /** Returns the text from which {@link Authenticator#actingFor} gives a link these rights. */
  public String asAuthor() {
    return Authors.write(this);
  }

  private static List<String> union(List<String> some, List<String> more) {
    return Stream.concat(some.stream(), more.stream()).distinct().toList();
  }

  @Override
  public String toString() {
    return id;
  }
}
