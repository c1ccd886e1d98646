package dev.warren.federation.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.access.LoopbackUsers;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.codec.Octets;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An AMQP URI in RabbitMQ's notation. Neither its text nor an error shows the credentials or the
 * query, which may hold a key's password.
 *
 * @param host empty for this broker, which is reached without a socket
 * @param shown the URI as written, without credentials and query
 * @param address the AMQP 1.0 address that a connection reads or writes; null for AMQP 0-9-1
 */
public record BrokerUri(
    boolean tls,
    String host,
    int port,
    String vhost,
    @Nullable String user,
    @Nullable String password,
    Map<String, String> query,
    String shown,
    @Nullable String address) {

  private static final Pattern FORM =
      Pattern.compile(
          "(?<scheme>(?i:amqps?))://(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?"
              + "(?<place>(?:\\[(?<ipv6>[0-9A-Fa-f:.]+)]|(?<host>[\\w.-]*))(?::(?<port>\\d{1,5}))?"
              + "(?:/(?<vhost>[^/?\\p{Cntrl}]*))?)(?:\\?(?<query>.*))?");
  private static final int MAX_UNSIGNED_SHORT = 0xFFFF;
  private static final String VHOST_PREFIX = "vhost:";
  private static final Map<String, String> SASL =
      Map.of("anon", "anonymous", "plain", "plain", "external", "external");

  public BrokerUri(
      boolean tls,
      String host,
      int port,
      String vhost,
      @Nullable String user,
      @Nullable String password,
      Map<String, String> query,
      String shown) {
    this(tls, host, port, vhost, user, password, query, shown, null);
  }

  /** Reads a field that holds one URI or a list of them. */
  public static List<BrokerUri> readAll(Fields fields, String key) {
    JsonNode value = fields.required(key);
    List<JsonNode> uris = value.isArray() ? value.valueStream().toList() : List.of(value);
    if (uris.isEmpty() || !uris.stream().allMatch(JsonNode::isTextual)) {
      throw Fields.mustBe(key, "a URI or a list of URIs");
    }
    try {
      return uris.stream().map(uri -> parse(uri.textValue())).toList();
    } catch (DefinitionException e) {
      throw new DefinitionException("'" + key + "': " + e.getMessage());
    }
  }

  /** Throws a {@link DefinitionException} that says what is wrong. */
  public static BrokerUri parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    // Such as amqp://user:123/456@host, whose password would otherwise be shown as a place.
    if (!parts.matches()
        || (parts.group("user") == null && parts.group("port") != null && text.contains("@"))) {
      throw new DefinitionException(
          "a URI must look like amqp[s]://user:password@host:port/vhost, with any of"
              + " / ? @ : % in a name or password percent-encoded");
    }
    String scheme = parts.group("scheme").toLowerCase(Locale.ROOT);
    boolean tls = scheme.equals("amqps");
    String port = Objects.requireNonNullElse(parts.group("port"), tls ? "5671" : "5672");
    String host = Objects.requireNonNullElse(parts.group("ipv6"), parts.group("host"));
    String vhost = decode(Objects.requireNonNullElse(parts.group("vhost"), ""));
    BrokerUri uri =
        new BrokerUri(
            tls,
            host.isEmpty() && parts.group("port") != null ? "localhost" : host,
            Integer.parseInt(port),
            vhost.isEmpty() ? "/" : vhost,
            parts.group("user") == null ? null : decode(parts.group("user")),
            parts.group("password") == null ? null : decode(parts.group("password")),
            query(Objects.requireNonNullElse(parts.group("query"), "")),
            scheme + "://" + parts.group("place"));
    uri.check();
    return uri;
  }

  /** This broker's virtual host. */
  public static BrokerUri local(String vhost) {
    String path = vhost.replace("%", "%25").replace("/", "%2F");
    return new BrokerUri(false, "", 0, vhost, null, null, Map.of(), "amqp:///" + path);
  }

  private static Map<String, String> query(String text) {
    Map<String, String> query = new HashMap<>();
    for (String pair : text.split("&", -1)) {
      String[] sides = pair.split("=", 2);
      if (sides.length == 2) {
        // Only mechanisms may be given several times.
        boolean listed = sides[0].equals("auth_mechanism");
        query.merge(sides[0], decode(sides[1]), (a, b) -> listed ? a + " " + b : b);
      }
    }
    return Map.copyOf(query);
  }

  private static String decode(String text) {
    return PercentEncoding.decode(text, "a % in a URI must be followed by two hexadecimal digits");
  }

  private void check() {
    if (port < 1 || port > MAX_UNSIGNED_SHORT) {
      throw Fields.mustBe("port", "from 1 to 65535");
    } else if (!Octets.fitsShortString(vhost)) {
      throw Fields.mustBe("vhost", "at most 255 bytes long");
    } else if (!List.of("verify_peer", "verify_none")
        .contains(query.getOrDefault("verify", "verify_peer"))) {
      throw Fields.mustBe("verify", "verify_peer or verify_none");
    } else if (!List.of("PLAIN", "AMQPLAIN", "EXTERNAL", "ANONYMOUS").containsAll(mechanisms())) {
      throw Fields.mustBe("auth_mechanism", "plain, amqplain, external or anonymous");
    } else if (query.containsKey("keyfile") && !query.containsKey("certfile")) {
      throw new DefinitionException("'keyfile' needs a 'certfile'");
    } else if (heartbeatSeconds() > MAX_UNSIGNED_SHORT) {
      throw Fields.mustBe("heartbeat", "at most 65535 seconds");
    } else if (connectionTimeoutMs() == 0) {
      throw Fields.mustBe("connection_timeout", "above 0");
    } else if (confirmTimeoutSeconds() == 0) {
      throw Fields.mustBe("confirm_timeout", "above 0");
    } else if (client() != null && (isLocal() || password != null)) {
      throw new DefinitionException(
          "'token_endpoint' needs a URI with a host, and without a password");
    }
  }

  /** What it gets a token with, to log in with that in place of a password. */
  public @Nullable ClientCredentials client() {
    return query.containsKey("token_endpoint") || query.containsKey("client_secret")
        ? ClientCredentials.ofQuery(query)
        : null;
  }

  public boolean hasSecret() {
    return password != null || query.containsKey("password") || client() != null;
  }

  /** The same broker and login, in another virtual host. */
  public BrokerUri inVhost(String other) {
    return parse(new BrokerUri(tls, host, port, other, user, password, query, shown).withSecrets());
  }

  /**
   * The same broker over AMQP 1.0, where the parameters {@code sasl} and {@code hostname} choose
   * the login and the virtual host. This broker is reached directly, and so gets no address.
   */
  public BrokerUri overAmqp10(String node) {
    String named = query.getOrDefault("hostname", "");
    String inVhost =
        named.startsWith(VHOST_PREFIX) ? named.substring(VHOST_PREFIX.length()) : vhost;
    String sasl = query.getOrDefault("sasl", user == null && client() == null ? "anon" : "plain");
    if (!SASL.containsKey(sasl)) {
      throw Fields.mustBe("sasl", "plain, external or anon");
    } else if (!vhost.equals("/") && !named.isEmpty() && !named.equals(VHOST_PREFIX + vhost)) {
      throw new DefinitionException(
          "the URI's path and its 'hostname' name different virtual hosts");
    }
    Map<String, String> options = new HashMap<>(query);
    if (query.containsKey("sasl") || !query.containsKey("auth_mechanism")) {
      options.put("auth_mechanism", SASL.get(sasl));
    }
    BrokerUri uri =
        new BrokerUri(
            tls,
            host,
            port,
            inVhost,
            user,
            password,
            Map.copyOf(options),
            shown,
            isLocal() ? null : node);
    uri.check();
    if (uri.idleTimeoutMs() < 100) {
      throw Fields.mustBe("idle_time_out", "at least 100 ms");
    }
    return uri;
  }

  /** Turns an AMQP 0-9-1 URI into one for AMQP 1.0, with the same login and virtual host. */
  public BrokerUri withAmqp10Address(String node) {
    Map<String, String> options = new HashMap<>(query);
    options.put("hostname", VHOST_PREFIX + vhost);
    return new BrokerUri(tls, host, port, vhost, user, password, Map.copyOf(options), shown, node);
  }

  /** The host name that an AMQP 1.0 connection asks for. */
  public String hostname() {
    return query.getOrDefault("hostname", vhost.equals("/") ? host : VHOST_PREFIX + vhost);
  }

  /** How long an AMQP 1.0 broker is asked to stay silent at most. */
  public int idleTimeoutMs() {
    int given = number("idle_time_out", 0);
    return given > 0 ? given : 1000 * (heartbeatSeconds() > 0 ? heartbeatSeconds() : 10);
  }

  public boolean isLocal() {
    return host.isEmpty();
  }

  /** The user that a socket logs in as. */
  public String loginUser() {
    return Objects.requireNonNullElse(user, LoopbackUsers.GUEST);
  }

  public String loginPassword() {
    return Objects.requireNonNullElse(password, LoopbackUsers.GUEST);
  }

  /** A text that parses to the same broker and login. Unlike {@link #shown}, it holds secrets. */
  public String withSecrets() {
    String login =
        user == null ? "" : encode(user) + (password == null ? "" : ":" + encode(password)) + "@";
    String place = isLocal() ? "" : (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    String options =
        new TreeMap<>(query)
            .entrySet().stream()
                .map(option -> option.getKey() + "=" + encode(option.getValue()))
                .collect(Collectors.joining("&"));
    return (tls ? "amqps://" : "amqp://") + login + place + "/" + encode(vhost) + "?" + options;
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  public int heartbeatSeconds() {
    return number("heartbeat", 10);
  }

  public int connectionTimeoutMs() {
    return number("connection_timeout", 10_000);
  }

  /** How long the broker may leave a link without an answer, although it is connected. */
  public int confirmTimeoutSeconds() {
    return number("confirm_timeout", 30);
  }

  /** Whether both name one virtual host of one broker, as far as their text tells. */
  public boolean isSamePlace(BrokerUri other) {
    return vhost.equals(other.vhost)
        && host.equalsIgnoreCase(other.host)
        && (isLocal() || port == other.port);
  }

  /** Returns the SASL mechanisms in the order of preference. */
  public List<String> mechanisms() {
    String given = query.getOrDefault("auth_mechanism", "plain amqplain");
    return List.of(given.toUpperCase(Locale.ROOT).split(" ", -1));
  }

  private int number(String key, int fallback) {
    String given = query.get(key);
    if (given != null && !given.matches("\\d{1,9}")) {
      throw Fields.mustBe(key, "a whole number");
    }
    return given == null ? fallback : Integer.parseInt(given);
  }

  @Override
  public String toString() {
    return shown;
  }
}
