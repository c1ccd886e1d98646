package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.DefinitionException;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.api.SourceOptions;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.MigrationSpec;
import java.net.URI;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The broker that a migration leaves, as its HTTP API shows it. It sees only the chosen vhosts. */
final class OldBroker {
  /** The write permission of a grant that the command has made, by which it knows that again. */
  private static final String GRANT_MARK = "^warren-migrate$";

  private static final String QUEUE_COLUMNS =
      "vhost,name,type,exclusive,auto_delete,arguments,policy,operator_policy,effective_policy_definition,messages,message_bytes";

  /** Each link stores them. More are a bundle of public authorities, which the nodes have too. */
  private static final int MAX_AUTHORITIES = 8 << 10;

  /** RabbitMQ's counts may be two of its five-second intervals old. */
  static final long MAX_COUNT_AGE_MS = 11_000;

  final JsonNode overview;

  /** Where Warren's nodes reach it over AMQP, in no vhost yet. */
  final BrokerUri amqp;

  final List<String> vhosts;

  private final SourceOptions.Source source;
  private final ObjectNode definitions;

  /**
   * Reads the definitions.
   *
   * @param chosenVhosts none for all
   */
  OldBroker(SourceOptions.Source source, @Nullable String amqpUri, List<String> chosenVhosts) {
    this.source = source;
    this.overview = get(ApiPath.of("overview"));
    this.definitions = get(ApiPath.of("definitions")).deepCopy();
    List<String> all =
        definitions.path("vhosts").valueStream().map(vhost -> vhost.path("name").asText()).toList();
    for (String chosen : chosenVhosts) {
      if (!all.contains(chosen)) {
        throw new CommandFailure(
            CommandFailure.Kind.NOT_FOUND, source + " has no vhost '" + chosen + "'");
      }
    }
    this.vhosts = chosenVhosts.isEmpty() ? all : chosenVhosts;
    this.amqp = withLogin(amqpUri == null ? listenerUri() : amqpUri);
  }

  /** Takes the API's host, and TLS if the API has it or there is no port without. */
  private String listenerUri() {
    URI api = URI.create(source.url());
    Optional<String> plain =
        ports("amqp").findFirst().map(port -> "amqp://" + api.getHost() + ":" + port);
    Optional<String> secure =
        ports("amqp/ssl").findFirst().map(port -> "amqps://" + api.getHost() + ":" + port);
    return (api.getScheme().equals("https") ? secure.or(() -> plain) : plain.or(() -> secure))
        .orElse("amqp://" + api.getHost());
  }

  /** The ports of this protocol, those of the node that answers first. */
  Stream<Integer> ports(String protocol) {
    return overview
        .path("listeners")
        .valueStream()
        .filter(listener -> listener.path("protocol").asText().equals(protocol))
        .sorted(
            Comparator.comparing(listener -> !listener.path("node").equals(overview.path("node"))))
        .map(listener -> listener.path("port").asInt());
  }

  private BrokerUri withLogin(String text) {
    BrokerUri uri;
    try {
      uri = BrokerUri.parse(text);
    } catch (DefinitionException e) {
      throw new CommandFailure(CommandFailure.Kind.USAGE, "--amqp: " + e.getMessage());
    }
    Map<String, String> query = new HashMap<>(uri.query());
    String authorities = source.authorities();
    if (uri.tls()
        && !query.containsKey("cacertfile")
        && !authorities.isEmpty()
        && authorities.length() <= MAX_AUTHORITIES) {
      // The file is on this machine, where Warren's nodes may not be.
      query.putIfAbsent("cacerts", authorities);
    }
    boolean ownLogin = uri.user() != null;
    return new BrokerUri(
        uri.tls(),
        uri.host(),
        uri.port(),
        uri.vhost(),
        ownLogin ? uri.user() : source.user(),
        ownLogin ? uri.password() : source.password(),
        Map.copyOf(query),
        uri.shown());
  }

  String version() {
    return overview.path("rabbitmq_version").asText();
  }

  /**
   * Whether an overview is of this broker. Warren may have taken RabbitMQ's names from its
   * settings.
   */
  boolean isSameAs(JsonNode other) {
    String node = other.path("node").asText();
    return other.path("product_name").equals(overview.path("product_name"))
        && other.path("cluster_name").asText().equals(clusterName())
        && overview
            .path("listeners")
            .valueStream()
            .anyMatch(listener -> listener.path("node").asText().equals(node));
  }

  /** Whether a migration's link reads from this broker's AMQP address. */
  boolean isSourceOf(JsonNode link) {
    return link.at("/source/uri").asText().equals(amqp.inVhost(Name.of(link).vhost()).shown());
  }

  Stream<JsonNode> nodes() {
    return optional("nodes");
  }

  String clusterName() {
    return overview.path("cluster_name").asText();
  }

  /** Returns one list of its definitions, without what an earlier run has added. */
  List<JsonNode> defined(String section) {
    return definitions
        .path(section)
        .valueStream()
        .filter(
            entry ->
                section.equals("vhosts")
                    ? vhosts.contains(entry.path("name").asText())
                    : !entry.has("vhost") || isChosen(entry))
        .filter(entry -> !isGrant(entry) && !PolicyOverrides.isOverride(entry))
        .toList();
  }

  private boolean isChosen(JsonNode row) {
    return vhosts.contains(row.path("vhost").asText());
  }

  List<OldQueue> queues() {
    Set<Name> consumed =
        optional("consumers")
            .filter(consumer -> !consumer.path("consumer_tag").asText().equals(MigrationSpec.KIND))
            .map(consumer -> Name.of(consumer.path("queue")))
            .collect(Collectors.toSet());
    return get(ApiPath.of("queues").with("columns", QUEUE_COLUMNS))
        .valueStream()
        .filter(this::isChosen)
        .map(row -> new OldQueue(row, consumed.contains(Name.of(row))))
        .toList();
  }

  /** Its connections, without those of the migration and of its own links. */
  List<JsonNode> clients() {
    Set<String> ownShovels =
        defined("parameters").stream()
            .map(parameter -> "Shovel " + parameter.path("name").asText())
            .collect(Collectors.toSet());
    return get(ApiPath.of("connections"))
        .valueStream()
        .filter(
            connection ->
                isChosen(connection) && !connection.path("protocol").asText().startsWith("Direct"))
        .filter(connection -> !isLink(nameOf(connection), ownShovels))
        .toList();
  }

  boolean hasMigrationLinks() {
    return list("connections").stream().anyMatch(each -> isMigrationLink(nameOf(each)));
  }

  private static boolean isMigrationLink(String connectionName) {
    return connectionName.startsWith(MigrationSpec.KIND + " '");
  }

  /** A Warren ends the connection names of its links with its own name. */
  private boolean isLink(String connectionName, Set<String> ownShovels) {
    return isMigrationLink(connectionName)
        || ownShovels.contains(connectionName)
        || connectionName.endsWith("' of " + clusterName());
  }

  static String nameOf(JsonNode connection) {
    return connection.path("client_properties").path("connection_name").asText();
  }

  /** Describes clients, with one text for all connections that look alike. */
  static List<String> describe(List<JsonNode> clients) {
    Map<String, Long> counts =
        clients.stream()
            .collect(
                Collectors.groupingBy(OldBroker::describe, TreeMap::new, Collectors.counting()));
    return counts.entrySet().stream()
        .map(
            each ->
                each.getKey()
                    + (each.getValue() > 1 ? " (" + each.getValue() + " connections)" : ""))
        .toList();
  }

  private static String describe(JsonNode client) {
    return "%s%s from %s in %s"
        .formatted(
            nameOf(client).isEmpty() ? "" : "'" + nameOf(client) + "' as ",
            client.path("user").asText(),
            client.path("peer_host").asText(),
            client.path("vhost").asText());
  }

  List<JsonNode> delayedExchanges() {
    return defined("exchanges").stream().anyMatch(OldBroker::isDelayed)
        ? list("exchanges").stream().filter(OldBroker::isDelayed).toList()
        : List.of();
  }

  private static boolean isDelayed(JsonNode exchange) {
    return exchange.path("type").asText().equals("x-delayed-message");
  }

  List<String> staticShovels() {
    return optional("shovels")
        .filter(shovel -> shovel.path("type").asText().equals("static"))
        .map(shovel -> shovel.path("name").asText())
        .distinct()
        .toList();
  }

  /** Returns the status of each link that federates an exchange. */
  Stream<JsonNode> federatedExchanges() {
    return optional("federation-links")
        .filter(link -> isChosen(link) && link.path("type").asText().equals("exchange"));
  }

  static Name exchangeOf(JsonNode link) {
    return new Name(link.path("vhost").asText(), link.path("exchange").asText());
  }

  /** The federated exchanges for which messages may be piling up at an upstream. */
  List<Name> exchangesWithLinkDown() {
    return federatedExchanges()
        .filter(link -> !link.path("status").asText().equals("running"))
        .map(OldBroker::exchangeOf)
        .distinct()
        .toList();
  }

  /** Returns the permissions that the AMQP login has of its own in a vhost. */
  Optional<JsonNode> permission(String vhost) {
    return defined("permissions").stream()
        .filter(entry -> isOwn(entry) && entry.path("vhost").asText().equals(vhost))
        .findAny();
  }

  /** Whether the AMQP login is the broker's own user, and not one from LDAP or the like. */
  boolean knowsLogin() {
    return defined("users").stream()
        .anyMatch(user -> user.path("name").asText().equals(amqp.loginUser()));
  }

  private boolean isOwn(JsonNode permission) {
    return permission.path("user").asText().equals(amqp.loginUser());
  }

  private static boolean isGrant(JsonNode entry) {
    return entry.path("write").asText().equals(GRANT_MARK);
  }

  /** Lets the AMQP login read a vhost, until {@link #revokeGrants}. */
  void grant(String vhost) {
    ObjectNode rights =
        Json.object().put("configure", ".*").put("write", GRANT_MARK).put("read", ".*");
    put(ApiPath.of("permissions", vhost, amqp.loginUser()), rights);
  }

  void revokeGrants() {
    for (JsonNode entry : get(ApiPath.of("permissions"))) {
      if (isGrant(entry) && isChosen(entry)) {
        delete(
            ApiPath.of("permissions", entry.path("vhost").asText(), entry.path("user").asText()));
      }
    }
  }

  boolean allowsOperatorPolicies() {
    return overview.path("is_op_policy_updating_enabled").asBoolean(true);
  }

  /** Reads the rows of a list that are in the chosen vhosts. */
  List<JsonNode> list(String route) {
    return get(ApiPath.of(route)).valueStream().filter(this::isChosen).toList();
  }

  void define(JsonNode document) {
    call(() -> source.api().post(ApiPath.of("definitions"), document));
  }

  void put(ApiPath path, JsonNode body) {
    call(
        () -> {
          source.api().put(path, body);
          return body;
        });
  }

  void delete(ApiPath path) {
    call(() -> source.api().deleteIfPresent(path));
  }

  /** Reads a list that needs a plugin, or statistics that may be turned off. */
  Stream<JsonNode> optional(String list) {
    try {
      return get(ApiPath.of(list)).valueStream();
    } catch (CommandFailure e) {
      if (e.kind() == CommandFailure.Kind.NOT_FOUND || e.kind() == CommandFailure.Kind.REFUSED) {
        return Stream.empty();
      }
      throw e;
    }
  }

  private JsonNode get(ApiPath path) {
    return call(() -> source.api().get(path));
  }

  private static <T> T call(Supplier<T> request) {
    return call("RabbitMQ", request);
  }

  /** Makes a request to a broker other than Warren, and names that in an error. */
  static <T> T call(String broker, Supplier<T> request) {
    try {
      return request.get();
    } catch (CommandFailure e) {
      // The client's own advice is about Warren's address.
      String why =
          e.getMessage()
              .replaceFirst("\\. Is Warren running.*", "")
              .replace("--cacert", "--from-cacert");
      throw new CommandFailure(e.kind(), broker + ": " + why);
    }
  }

  @Override
  public String toString() {
    return "RabbitMQ " + version() + " at " + source.url();
  }
}
