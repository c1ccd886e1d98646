package dev.warren.federation.mesh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.broker.access.NamePattern;
import dev.warren.broker.policy.Policies;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ClusterName;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.federation.definition.MeshParameters;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * This cluster as a member of the mesh: its name, and which of its exchanges take part. Parameters
 * override settings.
 */
public final class Site {
  private static final String HMAC = "HmacSHA256";
  private static final Pattern LITERAL_START =
      Pattern.compile("\\^?([\\w-]*+(?:\\\\\\.[\\w-]*+)*+)");

  private record Compiled(String source, NamePattern pattern) {}

  private final Topology topology;
  private final AtomicLong configurations = new AtomicLong();
  private volatile String configuredName = "";
  private volatile @Nullable String configuredExchanges;
  private volatile @Nullable Compiled compiled;
  private volatile boolean acceptsErasures;

  Site(Topology topology) {
    this.topology = topology;
  }

  /** Call it before any client connects, and again when the settings are reloaded. */
  public void configure(String name, @Nullable String exchanges) {
    configuredName = name;
    configuredExchanges = exchanges;
    configurations.incrementAndGet();
  }

  /** Says whether this site carries out the erasures that its peers ask for. */
  public void acceptErasures(boolean accept) {
    acceptsErasures = accept;
  }

  boolean acceptsErasures() {
    return acceptsErasures;
  }

  /** Rises with each change of the settings or the topology. */
  long version() {
    return configurations.get() + topology.version();
  }

  public String name() {
    return ClusterName.of(topology, configuredName);
  }

  /** The pattern for the mesh's exchange names, or null if this site takes no part in a mesh. */
  public @Nullable String exchanges() {
    Parameter given = topology.parameter(Parameter.GLOBAL, "", MeshParameters.MESH_EXCHANGES);
    return given == null ? configuredExchanges : given.value().asText();
  }

  /** The plain text that the pattern begins with. It stands for exchanges that do not exist yet. */
  String patternPrefix() {
    Matcher start = LITERAL_START.matcher(Objects.requireNonNullElse(exchanges(), ""));
    return start.lookingAt() ? start.group(1).replace("\\", "") : "";
  }

  /** Whether an exchange of this name is in the mesh, as of the last call of {@link #meshed}. */
  boolean isMeshed(String exchange) {
    Compiled now = compiled;
    return now != null
        && !exchange.isEmpty()
        && !exchange.startsWith("amq.rabbitmq.")
        && now.pattern.matches(exchange);
  }

  List<Exchange> meshed(VirtualHost vhost) {
    recompile();
    return vhost.exchanges().stream()
        .filter(exchange -> isMeshed(exchange.name()))
        .filter(exchange -> exchange.definition().arguments().get(Policies.PURPOSE) == null)
        .toList();
  }

  private synchronized void recompile() {
    String source = exchanges();
    Compiled before = compiled;
    if (source == null) {
      compiled = null;
    } else if (before == null || !before.source.equals(source)) {
      compiled = new Compiled(source, new NamePattern(source));
    }
  }

  /** What must be committed before {@link #greet}: nothing, except for a site's first link. */
  List<Change> preparations() {
    return topology.meshSecret() == null
        ? List.of(new Change.SetMeshSecret(UUID.randomUUID().toString()))
        : List.of();
  }

  /** The proof differs for each peer, so that none can pass for this site at another. */
  MeshProtocol.Greeting greet(String vhost, String peer) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(
          new SecretKeySpec(Objects.requireNonNull(topology.meshSecret()).getBytes(UTF_8), HMAC));
      byte[] proof = mac.doFinal((vhost + '\0' + peer).getBytes(UTF_8));
      return new MeshProtocol.Greeting(name(), peer, HexFormat.of().formatHex(proof));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has " + HMAC, e);
    }
  }
}
