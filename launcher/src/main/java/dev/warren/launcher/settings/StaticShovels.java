package dev.warren.launcher.settings;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.warren.federation.definition.ShovelSpec;
import dev.warren.launcher.terms.Term;
import dev.warren.launcher.terms.TermException;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Gathers the shovels of all files, by name. */
final class StaticShovels {
  private static final Set<String> DEFAULTS =
      Set.of(
          "prefetch_count",
          "ack_mode",
          "publish_fields",
          "publish_properties",
          "reconnect_delay",
          "on_unroutable",
          "add_forward_headers",
          "add_timestamp_header");

  private StaticShovels() {}

  static Map<String, ShovelSpec> from(Conf conf) {
    Map<String, ShovelSpec> shovels = new TreeMap<>();
    conf.take("shovel.*.**").stream()
        .collect(groupingBy(line -> line.key().words().get(1), TreeMap::new, toList()))
        .forEach((name, lines) -> shovels.put(name, ShovelLines.read(name, lines, conf)));
    conf.shovelSections()
        .forEach(
            (file, section) -> {
              try {
                addTerms(section, shovels);
              } catch (TermException e) {
                throw new SettingsException(file, e);
              }
            });
    return Collections.unmodifiableMap(shovels);
  }

  private static void addTerms(Map<String, Term> section, Map<String, ShovelSpec> shovels) {
    Map<String, Term> defaults = properties(section, "defaults");
    defaults.forEach(
        (key, value) -> {
          if (!DEFAULTS.contains(key)) {
            throw value.at().error(key + " cannot have a default");
          }
        });
    properties(section, "shovels")
        .forEach(
            (name, definition) -> {
              if (ValueType.NAME.parser().apply(name).isEmpty()) {
                throw definition.at().error("a shovel's name must be " + ValueType.NAME.expected());
              } else if (shovels.put(name, ShovelTerms.read(name, definition, defaults)) != null) {
                throw definition.at().error("another file has a shovel called " + name + " too");
              }
            });
  }

  private static Map<String, Term> properties(Map<String, Term> section, String key) {
    Term list = section.get(key);
    return list == null ? Map.of() : list.properties(key);
  }
}
