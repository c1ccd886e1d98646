package dev.warren.federation.definition;

import dev.warren.broker.access.NamePattern;
import java.nio.charset.StandardCharsets;

/** The parameters that define an event mesh. */
public final class MeshParameters {
  /** The component of the sites that a virtual host dials. */
  public static final String MESH_PEER = "mesh-peer";

  /** The global parameter that overrides the setting {@code mesh.exchanges}. */
  public static final String MESH_EXCHANGES = "mesh-exchanges";

  /** What {@link #isSiteName} asks for. */
  public static final String SITE_NAME = "1 to 200 bytes long, with no control characters";

  private MeshParameters() {}

  public static boolean isSiteName(String name) {
    return !name.isEmpty()
        && name.getBytes(StandardCharsets.UTF_8).length <= 200
        && name.chars().noneMatch(Character::isISOControl);
  }

  public static boolean isPattern(String text) {
    return !text.isEmpty() && NamePattern.isValid(text);
  }
}
