package dev.warren.launcher.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.launcher.terms.Term;
import dev.warren.launcher.terms.TermException;
import dev.warren.launcher.terms.TermReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the entries of a settings file, of the files that it includes, and of those beside it:
 * conf.d, and then the files of Erlang terms.
 */
final class ConfFiles {
  private static final int MAX_MEBIBYTES = 4;
  private static final int MAX_INCLUDE_DEPTH = 16;

  private final Map<Key, Entry> entries = new LinkedHashMap<>();
  private final Map<Path, Map<String, Term>> shovelSections = new LinkedHashMap<>();
  private @Nullable Decrypter decrypter;
  private int bytesLeft = MAX_MEBIBYTES << 20;

  /** Of two entries with one key, the later one is kept. */
  Map<Key, Entry> read(Path file) {
    boolean ofTerms = file.toString().toLowerCase(Locale.ROOT).endsWith(".config");
    if (!ofTerms) {
      add(file, 0);
    }
    for (Path extra : matching(file.resolveSibling("conf.d"), "*.conf")) {
      add(extra, 0);
    }
    Path classic = ofTerms ? file : file.resolveSibling("rabbitmq.config");
    Stream.of(classic, file.resolveSibling("advanced.config"))
        .distinct()
        .filter(terms -> terms.equals(file) || Files.exists(terms, LinkOption.NOFOLLOW_LINKS))
        .forEach(this::addTerms);
    return entries;
  }

  /** Returns the {@code rabbitmq_shovel} section of each file that has one. */
  Map<Path, Map<String, Term>> shovelSections() {
    return shovelSections;
  }

  private void addTerms(Path file) {
    TermSettings settings = new TermSettings(file, entries);
    try {
      for (var application :
          decrypted(file, TermReader.read(text(file))).properties("the file").entrySet()) {
        Map<String, Term> section = application.getValue().properties(application.getKey());
        if (application.getKey().equals("rabbitmq_shovel")) {
          shovelSections.put(file, Map.copyOf(section));
          section.keySet().removeAll(Set.of("shovels", "defaults"));
        }
        section.remove(Decrypter.KEY);
        settings.add(application.getKey(), section);
      }
    } catch (TermException e) {
      throw new SettingsException(file, e);
    }
  }

  private Term decrypted(Path file, Term all) {
    Term rabbit = all.properties("the file").get("rabbit");
    Term decoder = rabbit == null ? null : rabbit.properties("rabbit").get(Decrypter.KEY);
    Term passphrase = decoder == null ? null : decoder.properties(Decrypter.KEY).get("passphrase");
    if (decoder != null && passphrase != null && !passphrase.isAtom("undefined")) {
      decrypter = new Decrypter(decoder, name -> text(file.resolveSibling(name)));
    }
    return decrypter == null ? all : decrypter.decryptAll(all);
  }

  /** Null unless a file of terms has given a passphrase. */
  @Nullable Decrypter decrypter() {
    return decrypter;
  }

  /** Returns the text of a file, with LF between its lines and no byte order mark. */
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

  /**
   * Lists files in name order. It skips hidden ones, which editors and volume mounts leave behind.
   */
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
