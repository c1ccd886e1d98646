package dev.warren.auth.ldap;

import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPConnectionOptions;
import com.unboundid.ldap.sdk.LDAPConnectionPool;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.ResultCode;
import com.unboundid.ldap.sdk.SingleServerSet;
import com.unboundid.ldap.sdk.StartTLSPostConnectProcessor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.net.SocketFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs work on a pooled connection, at the server that last worked or else at the next. */
final class ServerPool {
  private static final Logger LOG = LoggerFactory.getLogger(ServerPool.class);

  /** It begins with a bind, since a pooled connection is still bound as its last user. */
  interface Work<T> {
    T run(Directory directory) throws LDAPException;
  }

  private final List<String> hosts;
  private final List<LDAPConnectionPool> pools = new ArrayList<>();
  private volatile int preferred;

  /** It reads the TLS files, and opens no connection. */
  ServerPool(LdapOptions.Servers servers) throws IOException {
    hosts = servers.hosts();
    LDAPConnectionOptions options = new LDAPConnectionOptions();
    options.setUseSynchronousMode(true);
    options.setConnectTimeoutMillis(
        (int) Math.min(Integer.MAX_VALUE, servers.timeout().toMillis()));
    options.setResponseTimeoutMillis(options.getConnectTimeoutMillis());
    if (servers.tls().verifies()) {
      options.setSSLSocketVerifier(TlsSockets.nameCheck(servers.serverName()));
    }
    SocketFactory sockets = SocketFactory.getDefault();
    StartTLSPostConnectProcessor startTls = null;
    if (servers.encryption() == LdapOptions.Encryption.TLS) {
      sockets =
          new TlsSockets(servers.tls(), servers.serverName(), options.getConnectTimeoutMillis());
    } else if (servers.encryption() == LdapOptions.Encryption.START_TLS) {
      startTls =
          new StartTLSPostConnectProcessor(
              new TlsSockets(
                  servers.tls(), servers.serverName(), options.getConnectTimeoutMillis()));
    } else {
      LOG.warn(
          "Passwords go to LDAP in the clear. Set auth_ldap.use_ssl or auth_ldap.use_starttls");
    }
    try {
      for (String host : hosts) {
        var server = new SingleServerSet(host, servers.port(), sockets, options);
        var pool = new LDAPConnectionPool(server, null, 0, servers.poolSize(), startTls);
        pool.setMaxConnectionAgeMillis(Math.max(1, servers.connectionAge().toMillis()));
        pools.add(pool);
      }
    } catch (LDAPException e) {
      throw new IOException("auth_ldap: " + e.getMessage(), e);
    }
  }

  /** Throws if no server can do it. */
  <T> T run(Work<T> work) throws IOException {
    List<String> faults = new ArrayList<>();
    int first = preferred;
    for (int i = 0; i < pools.size(); i++) {
      int index = (first + i) % pools.size();
      try {
        T result = runAt(pools.get(index), work);
        if (!faults.isEmpty()) {
          LOG.warn("LDAP has turned to {}, after {}", hosts.get(index), String.join("; ", faults));
        }
        return result;
      } catch (LDAPException e) {
        faults.add(hosts.get(index) + ": " + reason(e));
        preferred = (index + 1) % pools.size();
      }
    }
    throw new IOException(String.join("; ", faults));
  }

  private static <T> T runAt(LDAPConnectionPool pool, Work<T> work) throws LDAPException {
    LDAPConnection pooled = pool.getConnection();
    try {
      return runOn(pool, pooled, work);
    } catch (LDAPException e) {
      if (e.getResultCode().isConnectionUsable() || e.getResultCode().equals(ResultCode.TIMEOUT)) {
        throw e;
      }
      // The server may only have closed its idle connections, or restarted.
      return runOn(pool, pool.replaceDefunctConnection(pooled), work);
    }
  }

  private static <T> T runOn(LDAPConnectionPool pool, LDAPConnection connection, Work<T> work)
      throws LDAPException {
    boolean broken = false;
    try {
      return work.run(new Directory(connection));
    } catch (LDAPException e) {
      broken = true;
      throw e;
    } finally {
      if (broken) {
        pool.discardConnection(connection);
      } else {
        pool.releaseConnection(connection);
      }
    }
  }

  /** The SDK's own message repeats that of each cause, with its stack. */
  private static String reason(Throwable failure) {
    Throwable cause = failure.getCause();
    boolean wrapsSockets =
        cause != null
            && !(failure instanceof LDAPException e && e.getResultCode().isConnectionUsable());
    return cause != null && wrapsSockets
        ? reason(cause)
        : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }

  void close() {
    pools.forEach(pool -> pool.close(false, 1));
  }
}
