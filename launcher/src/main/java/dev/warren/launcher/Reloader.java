package dev.warren.launcher;

import dev.warren.concurrent.LogEvents;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.launcher.settings.MeshKeys;
import dev.warren.launcher.settings.Settings;
import dev.warren.launcher.settings.SettingsException;
import dev.warren.management.links.ReloadRoute;
import dev.warren.management.links.ReloadRoute.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reloads a running node's settings files. It applies every setting that can change while running,
 * or nothing if a file is invalid.
 */
final class Reloader {

  private final @Nullable Path config;
  private final Node node;
  private final Settings atStart;
  private Map<String, ShovelSpec> shovels;
  private MeshKeys mesh;

  Reloader(@Nullable Path config, Settings atStart, Node node) {
    this.config = config;
    this.node = node;
    this.atStart = atStart;
    this.shovels = atStart.shovels();
    this.mesh = atStart.mesh();
  }

  /** Serves the API's reload requests, each on its own thread since reading files blocks. */
  void serve() {
    ReloadRoute.serve(
        node.broker().nodes(),
        () ->
            CompletableFuture.supplyAsync(
                this::reload, task -> new Thread(task, "warren-reload").start()));
  }

  synchronized Outcome reload() {
    if (config == null) {
      return refused("this node was started without --config");
    }
    Settings settings;
    try {
      settings = Settings.read(config, System.getenv());
    } catch (SettingsException e) {
      return refused(String.valueOf(e.getMessage()));
    }
    String summary = summary(settings);
    ConsoleLog.apply(settings);
    shovels = settings.shovels();
    node.shovels().replaceStatic(shovels).join();
    mesh = settings.mesh();
    node.joinMesh(atStart.identity().clusterName(), mesh);
    LogEvents.of("node.reloaded").info("Reloaded: {}", summary);
    return new Outcome(true, summary);
  }

  private static Outcome refused(String reason) {
    LogEvents.of("node.not_reloaded").error("Not reloaded, and all runs as before: {}", reason);
    return new Outcome(false, reason);
  }

  private String summary(Settings settings) {
    Map<String, ShovelSpec> next = settings.shovels();
    List<String> parts = new ArrayList<>();
    mention(parts, "added", next.keySet().stream().filter(name -> !shovels.containsKey(name)));
    mention(
        parts,
        "changed",
        next.keySet().stream()
            .filter(name -> shovels.containsKey(name))
            .filter(name -> !Objects.equals(next.get(name), shovels.get(name))));
    mention(parts, "removed", shovels.keySet().stream().filter(name -> !next.containsKey(name)));
    if (parts.isEmpty()) {
      parts.add("no shovel changed");
    }
    if (!settings.mesh().equals(mesh)) {
      parts.add("changed the mesh");
    }
    mention(parts, "a restart is needed for", settings.needRestartSince(atStart).stream());
    mention(
        parts,
        "ignored",
        settings.ignoredKeys().stream().filter(key -> !atStart.ignoredKeys().contains(key)));
    return String.join("; ", parts);
  }

  private static void mention(List<String> parts, String lead, Stream<String> names) {
    List<String> all = names.toList();
    if (!all.isEmpty()) {
      parts.add(lead + " " + String.join(", ", all));
    }
  }
}
