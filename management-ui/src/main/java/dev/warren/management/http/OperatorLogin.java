package dev.warren.management.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.broker.login.Principal;
import dev.warren.broker.topology.Topology;
import io.vertx.core.http.HttpServerRequest;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;

/**
 * The login of whoever can read the node's own files, which RabbitMQ's tools have through the
 * Erlang cookie. It is a token that lasts for one run, and works only from this machine.
 */
public final class OperatorLogin {

  private final String login;
  private final byte[] authorization;

  public OperatorLogin() {
    byte[] token = new byte[32];
    new SecureRandom().nextBytes(token);
    login = ":" + HexFormat.of().formatHex(token);
    authorization =
        ("Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8))).getBytes(UTF_8);
  }

  /** Returns a URL that has the token as its password. */
  public String urlAt(String address) {
    return "http://" + login + "@" + address;
  }

  public boolean isCarriedBy(HttpServerRequest http) {
    String header = http.getHeader("authorization");
    return header != null
        && MessageDigest.isEqual(authorization, header.getBytes(UTF_8))
        && CsrfGuard.isLocal(http);
  }

  Caller caller(Topology topology) {
    return new Caller(Principal.OPERATOR, topology, null);
  }
}
