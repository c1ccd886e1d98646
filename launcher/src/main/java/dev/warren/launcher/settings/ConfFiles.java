package dev.warren.launcher.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Gathers the entries of a settings file, of those that it includes, and of conf.d beside it. */
final class ConfFiles {
  private static final int MAX_MEBIBYTES = 4;
  private static final int MAX_INCLUDE_DEPTH = 16;

  private final Map<Key, Entry> entries = new LinkedHashMap<>();
  private int bytesLeft = MAX_MEBIBYTES << 20;

  /** Of two entries with one key, the later one is kept. */
  Map<Key, Entry> read(Path file) {
    add(file, 0);
    for (Path extra : matching(file.resolveSibling("conf.d"), "*.conf")) {
      add(extra, 0);
    }
    return entries;
  }

  /** The text of a file, with LF between its lines and no byte order mark. */
  String text(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(bytesLeft + 1);
      bytesLeft -= bytes.length;
      if (bytesLeft < 0) {
        throw new SettingsException(file + ": settings may take at most " + MAX_MEBIBYTES + " MiB");
      }
      String text = new String(bytes, UTF_8).replaceFirst("^\uFEFF", "");
      return text.lines().collect(Collectors.joining("\n"));
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  private void add(Path file, int depth) {
    ConfSyntax.parse(
        file,
        text(file),
        entry -> entries.put(entry.key(), entry),
        (name, place) -> include(name, place, depth + 1));
  }

  private void include(String name, Place place, int depth) {
    if (depth > MAX_INCLUDE_DEPTH) {
      throw place.error("includes form a loop, or nest more than " + MAX_INCLUDE_DEPTH + " deep");
    }
    if (!name.matches("[\\w./* -]+")) {
      throw place.error("an included name is made of letters, digits, spaces and _ - . / *");
    }
    Path path = place.file().resolveSibling(name);
    String last = String.valueOf(path.getFileName());
    for (Path file : last.contains("*") ? matching(path.resolveSibling(""), last) : List.of(path)) {
      add(file, depth);
    }
  }

  /** In name order, and without hidden files, which editors and volume mounts leave about. */
  private static List<Path> matching(Path directory, String glob) {
    List<Path> files = new ArrayList<>();
    try (DirectoryStream<Path> listing = Files.newDirectoryStream(directory, glob)) {
      listing.forEach(files::add);
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw unreadable(directory, e);
    }
    return files.stream()
        .filter(f -> !f.getFileName().toString().startsWith("."))
        .sorted()
        .toList();
  }

  private static SettingsException unreadable(Path path, IOException cause) {
    String reason = cause.toString();
    if (cause instanceof NoSuchFileException) {
      reason = "no such file";
    } else if (cause instanceof AccessDeniedException) {
      reason = "permission denied";
    } else if (Files.isDirectory(path)) {
      reason = "it is a directory";
    }
    return new SettingsException("cannot read " + path + ": " + reason);
  }
}
