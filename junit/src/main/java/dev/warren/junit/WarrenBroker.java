package dev.warren.junit;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;

/** Where a test's broker is. The user {@code guest}, with the password {@code guest}, runs it. */
public final class WarrenBroker {
  static final String HOST = "127.0.0.1";

  private final int port;
  private final int managementPort;
  private final Supplier<String> log;

  WarrenBroker(int port, int managementPort, Supplier<String> log) {
    this.port = port;
    this.managementPort = managementPort;
    this.log = log;
  }

  public String host() {
    return HOST;
  }

  /** The AMQP port. */
  public int port() {
    return port;
  }

  /** For {@code guest} and the virtual host {@code /}. */
  public String amqpUri() {
    return amqpUri("guest", "guest", "/");
  }

  /** For a user or a virtual host from the definitions. */
  public String amqpUri(String user, String password, String vhost) {
    return "amqp://" + escape(user) + ":" + escape(password) + "@" + this + "/" + escape(vhost);
  }

  /** The console, such as {@code http://127.0.0.1:40123}. The API is under {@code /api}. */
  public String managementUrl() {
    return "http://" + HOST + ":" + managementPort;
  }

  /** The latest lines of the broker's log. */
  public String log() {
    return log.get();
  }

  @Override
  public String toString() {
    return HOST + ":" + port;
  }

  private static String escape(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
  }
}
