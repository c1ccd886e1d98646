package dev.warren.junit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;

/** What a broker's directory holds before the start: Warren itself, settings and definitions. */
final class BrokerFiles {
  /** Keys that would make the injected address wrong. The ports are read from the log. */
  private static final Pattern RESERVED =
      Pattern.compile(
          """
          ^\\h*+ ( (?:listeners\\.tcp | management\\.(?:tcp|listener) | prometheus\\.tcp
                    | definitions | (?:management\\.)?load_definitions
                    | default_(?:user|pass|vhost|permissions|user_tags)) (?:\\.[\\w.-]*+)?
                 | log\\.console\\.level (?!\\h*+=\\h*+(?:debug|info)\\b)
                 ) \\h*+ =
          """,
          Pattern.COMMENTS | Pattern.MULTILINE);

  private final List<String> settings;
  private final byte @Nullable [] definitions;

  BrokerFiles(List<String> settings, byte @Nullable [] definitions) {
    Matcher reserved = RESERVED.matcher(String.join("\n", settings));
    if (reserved.find()) {
      throw new IllegalArgumentException(
          "@WithWarren sets %s itself; give users and virtual hosts in its definitions"
              .formatted(reserved.group(1)));
    }
    this.settings = settings;
    this.definitions = definitions;
  }

  static BrokerFiles of(WithWarren wanted, ClassLoader resources) throws IOException {
    return new BrokerFiles(
        List.of(wanted.settings()),
        wanted.definitions().isEmpty() ? null : find(wanted.definitions(), resources));
  }

  static byte[] find(String name, ClassLoader resources) throws IOException {
    try (InputStream resource = resources.getResourceAsStream(name.replaceFirst("^/", ""))) {
      if (resource != null) {
        return resource.readAllBytes();
      }
    }
    Path file = Path.of(name).toAbsolutePath();
    if (!Files.isRegularFile(file)) {
      throw new FileNotFoundException(
          "the definitions %s are neither on the class path nor at %s".formatted(name, file));
    }
    return Files.readAllBytes(file);
  }

  void writeTo(Path directory) throws IOException {
    unpackWarren(directory);
    // The test's lines come first, so that an error gives their own numbers.
    List<String> lines = new ArrayList<>(settings);
    lines.add("listeners.tcp.test = " + WarrenBroker.HOST + ":0");
    lines.add("management.tcp.ip = " + WarrenBroker.HOST);
    lines.add("management.tcp.port = 0");
    lines.add("prometheus.tcp.listener = none");
    if (definitions != null) {
      Path imported = Files.createDirectory(directory.resolve("definitions"));
      Files.write(imported.resolve("definitions.json"), definitions);
      Files.writeString(imported.resolve("guest.json"), text("guest.json"));
      lines.add("definitions.local.path = $(WARREN_TEST_DIR)/definitions");
    }
    Files.write(directory.resolve("warren.conf"), lines);
  }

  private static void unpackWarren(Path directory) throws IOException {
    try (var zip = new ZipInputStream(open("warren.zip"))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = directory.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(zip, file);
      }
    }
  }

  static String text(String resource) throws IOException {
    try (InputStream in = open(resource)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static InputStream open(String resource) throws IOException {
    InputStream in = BrokerFiles.class.getResourceAsStream(resource);
    if (in == null) {
      throw new FileNotFoundException(resource + " is missing: build warren-junit by mvn package");
    }
    return in;
  }
}
