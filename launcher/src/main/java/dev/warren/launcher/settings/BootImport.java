package dev.warren.launcher.settings;

import dev.warren.server.tls.DiallingTls;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The definitions files that a node imports at every start.
 *
 * @param paths files and directories
 * @param refusesReset whether a node that has lost its definitions refuses to start
 */
public record BootImport(List<Path> paths, Optional<Download> download, boolean refusesReset) {
  /** Where to fetch a file from. */
  public record Download(URI url, DiallingTls tls) {
    /** Leaves out the login and the query, which may hold secrets. */
    @Override
    public String toString() {
      return url.getScheme()
          + "://"
          + url.getRawAuthority().replaceFirst(".*@", "")
          + url.getRawPath();
    }
  }

  private static final ValueType<URI> URL =
      new ValueType<>("an https or http URL", BootImport::url);

  private static final ValueType<Path> PATH =
      ValueType.TEXT
          .where("a file or directory", text -> !text.isEmpty() && text.indexOf('\0') < 0)
          .map(Path::of);

  private static final ValueType<String> BACKEND =
      ValueType.oneOf(
          "local_filesystem",
          "local",
          "rabbit_definitions_import_local_filesystem",
          "rabbitmq_definitions_import_local_filesystem",
          "https",
          "http",
          "rabbit_definitions_import_https",
          "rabbitmq_definitions_import_http");

  static BootImport from(Conf conf) {
    List<Path> paths =
        Stream.of("definitions.local.path", "load_definitions", "management.load_definitions")
            .map(key -> conf.get(key, PATH))
            .flatMap(Optional::stream)
            .distinct()
            .toList();
    Optional<URI> url = conf.get("definitions.https.url", URL);
    DiallingTls tls = TlsKeys.dialling(conf, "definitions.tls");
    Optional<String> backend = conf.get("definitions.import_backend", BACKEND);
    boolean local = backend.map(name -> name.contains("local")).orElse(url.isEmpty());
    if (backend.isPresent() && (local ? paths.isEmpty() : url.isEmpty())) {
      throw new SettingsException(
          "definitions.import_backend is set, and needs definitions."
              + (local ? "local.path" : "https.url"));
    } else if (local && url.isPresent()) {
      conf.ignorePartOf("definitions.https.url", "with a local import_backend");
    }
    // Either value is accepted, and what is unchanged is skipped all the same.
    conf.get("definitions.skip_if_unchanged", ValueType.BOOLEAN);
    return new BootImport(
        paths,
        url.filter(given -> !local).map(given -> new Download(given, tls)),
        conf.get("prevent_startup_if_node_was_reset", ValueType.BOOLEAN).orElse(false));
  }

  private static Optional<URI> url(String text) {
    try {
      return Optional.of(new URI(text))
          .filter(
              url ->
                  url.getHost() != null && String.valueOf(url.getScheme()).matches("(?i)https?"));
    } catch (URISyntaxException malformed) {
      return Optional.empty();
    }
  }

  public boolean isWanted() {
    return !paths.isEmpty() || download.isPresent();
  }
}
