package dev.warren.auth.ldap;

import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Filter;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.ResultCode;
import com.unboundid.ldap.sdk.SearchScope;
import dev.warren.auth.ldap.LdapOptions.Bind;
import dev.warren.auth.pool.Workers;
import dev.warren.broker.login.AuthBackend;
import dev.warren.broker.login.LoginAttempt;
import dev.warren.broker.login.LoginRefused;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.Provider;
import dev.warren.broker.login.Question;
import dev.warren.broker.login.Question.Subject;
import dev.warren.broker.login.RemoteRights;
import dev.warren.broker.login.Rights;
import dev.warren.broker.topology.Refusals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs users in by binding to a directory, and has queries decide their tags and rights. */
public final class LdapBackend implements AuthBackend {
  private static final Logger LOG = LoggerFactory.getLogger(LdapBackend.class);
  private static final String NAME = "ldap";

  /** Ends an evaluation that was tried without the directory. */
  private static final class NeedsDirectory extends RuntimeException {
    private static final long serialVersionUID = 1;

    NeedsDirectory() {
      super(null, null, false, false);
    }
  }

  private final LdapOptions options;
  private final ServerPool servers;
  private final Workers workers;
  private final Provider provider;

  public LdapBackend(LdapOptions options) throws IOException {
    this.options = options;
    this.servers = new ServerPool(options.servers());
    this.workers = new Workers("warren-ldap", options.servers().poolSize());
    this.provider =
        new Provider(
            NAME,
            options.servers().timeout().multipliedBy(options.servers().hosts().size()),
            () -> workers.submit(() -> servers.run(this::probe)));
  }

  @Override
  public CompletableFuture<Principal> authenticate(LoginAttempt attempt) {
    return logIn(attempt.name(), attempt.password());
  }

  /**
   * The password is another backend's, and is used only if no other account can run the queries.
   */
  @Override
  public CompletableFuture<Principal> authorize(LoginAttempt attempt, List<String> tags) {
    return logIn(attempt.name(), options.otherBind() == null ? attempt.password() : null);
  }

  private CompletableFuture<Principal> logIn(String name, @Nullable String password) {
    String fault = null;
    if (name.isBlank() || name.chars().anyMatch(Character::isISOControl)) {
      fault = "LDAP needs a name";
    } else if (password != null && (password.isEmpty() || password.charAt(0) == 0)) {
      // A bind without a password succeeds for any name, as an anonymous one.
      fault = "LDAP needs a password";
    } else if (password == null && options.otherBind() == null) {
      fault = "a login without a password needs auth_ldap.other_bind";
    }
    return fault != null
        ? CompletableFuture.failedFuture(new LoginRefused(fault))
        : call(directory -> logIn(directory, name, password));
  }

  private Principal logIn(Directory directory, String name, @Nullable String password)
      throws LDAPException {
    Variables user = Variables.ofUser(name);
    LdapOptions.Lookup lookup = options.lookup();
    String dn = user.dn(options.userDnPattern());
    String bindName = user.dn(options.userBindPattern());
    Bind searcher =
        lookup == null
            ? null
            : lookup.bind() == null && password == null ? options.otherBind() : lookup.bind();
    if (lookup != null && searcher != null) {
      directory.bindService(searcher);
      dn =
          lookUp(directory, lookup, user)
              .orElseThrow(() -> new LoginRefused("LDAP has no such user"));
      bindName = dn;
    }
    Bind own = password == null ? null : new Bind(bindName, password);
    if (own != null) {
      directory.bindUser(own);
    }
    if (lookup != null && searcher == null) {
      dn = lookUp(directory, lookup, user).orElse(dn);
      if (own != null && DN.isValidDN(dn) && !dn.equals(bindName)) {
        // The name that has bound may be another entry's than the one that the search finds.
        directory.bindUser(new Bind(dn, own.password()));
      }
    }
    Bind other = options.otherBind();
    if (other != null) {
      directory.bindService(other);
    }
    Evaluation evaluation =
        new Evaluation(user.with(Map.of(Variables.USER_DN, dn)), () -> directory);
    List<String> tags = new ArrayList<>();
    for (Map.Entry<String, Query> tag : options.tagQueries().entrySet()) {
      if (evaluation.allows(tag.getValue())) {
        tags.add(tag.getKey());
      }
    }
    if (options.logs()) {
      LOG.info("LDAP lets '{}' in as '{}', with the tags {}", name, dn, tags);
    }
    return Principal.outside(name, tags, rightsOf(name, dn, other == null ? own : null), null);
  }

  private Optional<String> lookUp(Directory directory, LdapOptions.Lookup lookup, Variables user)
      throws LDAPException {
    Filter filter =
        Filter.createEqualityFilter(lookup.attribute(), user.text(options.userDnPattern()));
    List<String> found =
        directory
            .find(lookup.base(), SearchScope.SUB, filter)
            .orElseThrow(
                () ->
                    new LDAPException(
                        ResultCode.NO_SUCH_OBJECT,
                        "auth_ldap.dn_lookup_base is not in the directory"));
    if (found.size() > 1) {
      throw new LoginRefused("LDAP has " + found.size() + " users of this name");
    }
    return found.stream().findAny();
  }

  @Override
  public Rights restore(String name, List<String> tags, String saved) {
    Bind other = options.otherBind();
    if (other == null || other.equals(Bind.ANONYMOUS) || !DN.isValidDN(saved)) {
      return rightsOf(name, saved, null);
    }
    // A link has no password that stops working when its author's entry is removed.
    Map<Subject, Query> queries = new HashMap<>(options.queries());
    queries.put(
        Subject.VHOST,
        new Query.And(
            List.of(
                new Query.Exists("${" + Variables.USER_DN + "}"),
                queries.getOrDefault(Subject.VHOST, Query.TRUE))));
    return new RemoteRights(NAME, saved, new Queries(queries, name, saved, null));
  }

  private Rights rightsOf(String name, String dn, @Nullable Bind own) {
    return new RemoteRights(NAME, dn, new Queries(options.queries(), name, dn, own));
  }

  /** Runs the queries on one user's rights. */
  private final class Queries implements RemoteRights.Service {
    private final Map<Subject, Query> queries;
    private final String name;
    private final Variables user;
    private final @Nullable Bind own;

    /** A password that has stopped working is not sent again, which could lock the account. */
    private volatile boolean refused;

    Queries(Map<Subject, Query> queries, String name, String dn, @Nullable Bind own) {
      this.queries = queries;
      this.name = name;
      this.user = Variables.ofUser(name).with(Map.of(Variables.USER_DN, dn));
      this.own = own;
    }

    @Override
    public boolean allowsAll(Subject subject) {
      return queryOn(subject).equals(Query.TRUE);
    }

    private Query queryOn(Subject subject) {
      return queries.getOrDefault(subject, Query.TRUE);
    }

    @Override
    public CompletableFuture<Boolean> ask(Question question) {
      return decide(queryOn(question.subject()), user.with(question.variablesFor(name)))
          .thenApply(
              allowed -> {
                if (options.logs()) {
                  LOG.info(
                      "LDAP {} '{}' {}", allowed ? "allows" : "denies", name, question.variables());
                }
                return allowed;
              });
    }

    private CompletableFuture<Boolean> decide(Query query, Variables variables) {
      try {
        Evaluation offline =
            new Evaluation(
                variables,
                () -> {
                  throw new NeedsDirectory();
                });
        return CompletableFuture.completedFuture(offline.allows(query));
      } catch (NeedsDirectory | LDAPException e) {
        if (own == null && options.otherBind() == null) {
          return CompletableFuture.failedFuture(
              Refusals.accessRefused(
                  "a link can act for the LDAP user '"
                      + name
                      + "' only with auth_ldap.other_bind, or with a login in its URI"));
        }
        return refused
            ? CompletableFuture.completedFuture(false)
            : call(
                directory ->
                    bind(directory) && new Evaluation(variables, () -> directory).allows(query));
      }
    }

    private boolean bind(Directory directory) throws LDAPException {
      try {
        if (own == null) {
          directory.bindService(Objects.requireNonNull(options.otherBind()));
        } else {
          directory.bindUser(own);
        }
      } catch (LoginRefused changed) {
        LOG.warn("LDAP no longer takes the password that '{}' logged in with", name);
        refused = true;
      }
      return !refused;
    }
  }

  /** Tries the accounts in the settings. Without any, a refusal is proof enough of a server. */
  private boolean probe(Directory directory) throws LDAPException {
    LdapOptions.Lookup lookup = options.lookup();
    List<Bind> accounts =
        Stream.of(lookup == null ? null : lookup.bind(), options.otherBind())
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    for (Bind account : accounts) {
      directory.bindService(account);
    }
    if (accounts.isEmpty()) {
      directory.bindUser(Bind.ANONYMOUS);
    }
    return true;
  }

  private <T> CompletableFuture<T> call(ServerPool.Work<T> work) {
    return provider.call(() -> workers.submit(() -> servers.run(work)));
  }

  @Override
  public List<Provider> providers() {
    return List.of(provider);
  }

  @Override
  public void close() {
    workers.close();
    servers.close();
  }
}
