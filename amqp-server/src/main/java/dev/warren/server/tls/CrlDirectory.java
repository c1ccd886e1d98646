package dev.warren.server.tls;

import dev.warren.concurrent.LogEvents;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.cert.X509CRL;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The revocation lists in one directory. A file is read again when it has changed, and one that has
 * become unusable counts as it was. One thread refreshes it, and any may read it.
 */
final class CrlDirectory {

  /**
   * Files that must hold a list. A directory that OpenSSL has hashed may also have certificates.
   */
  private static final Pattern LIST_NAME = Pattern.compile("(?i).*\\.(crl|r[0-9]+)");

  private record Loaded(String version, List<X509CRL> lists) {}

  private final String setting;
  private final Path directory;
  private volatile Map<Path, Loaded> files = Map.of();
  private List<String> reported = List.of();

  /** Reads the lists, and throws if one cannot be used. */
  CrlDirectory(String setting, Path directory) throws IOException {
    this.setting = setting;
    this.directory = directory;
    List<String> problems = read();
    if (!problems.isEmpty()) {
      throw new IOException(problems.get(0));
    }
  }

  Stream<X509CRL> lists() {
    return files.values().stream().flatMap(file -> file.lists.stream());
  }

  void refresh() {
    List<String> problems = read();
    if (!problems.equals(reported)) {
      problems.forEach(
          problem ->
              LogEvents.of("tls.crl_unusable")
                  .warn("Keeping the revocation lists in use: {}", problem));
    }
    reported = problems;
  }

  private List<String> read() {
    List<Path> found;
    try (Stream<Path> entries = Files.list(directory)) {
      found =
          entries
              .filter(Files::isRegularFile)
              .filter(file -> !file.getFileName().toString().startsWith("."))
              .sorted()
              .toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of(
          setting + " " + directory.toAbsolutePath() + " is not a directory that can be read");
    }
    List<String> problems = new ArrayList<>();
    Map<Path, Loaded> next = new HashMap<>();
    for (Path file : found) {
      Loaded before = files.getOrDefault(file, new Loaded("", List.of()));
      String version = before.version;
      try {
        BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
        version = now.fileKey() + " " + now.size() + " " + now.lastModifiedTime();
        next.put(
            file,
            version.equals(before.version) ? before : new Loaded(version, listsIn(file, before)));
      } catch (IOException e) {
        problems.add(setting + " " + file.toAbsolutePath() + " cannot be used: " + e.getMessage());
        next.put(
            file, e instanceof FileSystemException ? before : new Loaded(version, before.lists));
      }
    }
    files = next;
    return problems;
  }

  private static List<X509CRL> listsIn(Path file, Loaded before) throws IOException {
    List<X509CRL> lists;
    try (InputStream in = Files.newInputStream(file)) {
      lists = CrlFormat.parse(in.readNBytes(CrlFormat.MAX_BYTES + 1));
    }
    if (lists.isEmpty()
        && (LIST_NAME.matcher(file.toString()).matches() || !before.lists.isEmpty())) {
      throw new IOException("it holds no revocation list in PEM or DER form");
    }
    return lists;
  }
}
