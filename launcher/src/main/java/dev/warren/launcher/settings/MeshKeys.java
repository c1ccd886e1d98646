package dev.warren.launcher.settings;

import dev.warren.broker.json.DefinitionException;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.MeshParameters;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The settings for this site's part in the event mesh.
 *
 * @param exchanges the pattern for the names of the exchanges that take part
 * @param peers by name, the sites that it dials
 * @param acceptErasures whether it carries out the erasures that its peers ask for
 */
public record MeshKeys(
    Optional<String> exchanges, Map<String, List<BrokerUri>> peers, boolean acceptErasures) {
  static final ValueType<List<BrokerUri>> URIS =
      new ValueType<>(
          "one or more URIs such as amqps://user:password@host/vhost, with spaces between them",
          MeshKeys::uris);

  static MeshKeys from(Conf conf) {
    Optional<String> exchanges =
        conf.get(
            "mesh.exchanges",
            ValueType.TEXT.where("a regular expression", MeshParameters::isPattern));
    Map<String, List<BrokerUri>> peers = conf.eachMatching("mesh.peers.*.uri", URIS);
    if (!peers.keySet().stream().allMatch(MeshParameters::isSiteName)) {
      throw new SettingsException("the name of a mesh peer must be " + MeshParameters.SITE_NAME);
    }
    return new MeshKeys(
        exchanges, peers, conf.get("mesh.accept_erasures", ValueType.BOOLEAN).orElse(false));
  }

  private static Optional<List<BrokerUri>> uris(String text) {
    try {
      return Optional.of(
              Arrays.stream(text.strip().split(",?\\s+|,(?=amqps?://)"))
                  .map(BrokerUri::parse)
                  .toList())
          .filter(uris -> uris.stream().noneMatch(BrokerUri::isLocal));
    } catch (DefinitionException malformed) {
      return Optional.empty();
    }
  }
}
