package dev.warren.cli.api;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a node's settings say about reaching its API. The launcher, which knows the settings,
 * provides it as a {@link ServiceLoader service}.
 */
public interface NodeSettings {
  /** The variable that names the file in which a running node leaves the operator's login. */
  String OPERATOR_FILE = "WARREN_OPERATOR_FILE";

  /**
   * How to reach a node from its own machine.
   *
   * @param url null if the node has no management port
   * @param certificates the node's own certificate and its authorities, if it has HTTPS
   */
  record LocalApi(@Nullable String url, List<Path> certificates, String user, String password) {
    @Override
    public String toString() {
      return "LocalApi[" + url + "]";
    }
  }

  static NodeSettings provided() {
    return ServiceLoader.load(NodeSettings.class).findFirst().orElseThrow();
  }

  /** Without a file, the defaults and the environment apply. */
  LocalApi read(Optional<Path> file);
}
