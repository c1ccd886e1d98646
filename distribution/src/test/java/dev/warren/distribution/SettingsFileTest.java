package dev.warren.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.launcher.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsFileTest {
  private static final Path FILE = Path.of("src/archive/conf/warren.conf");

  @TempDir Path directory;

  @Test
  void changesNothingAsItIs() {
    assertThat(Settings.read(FILE, Map.of())).isEqualTo(Settings.defaults(Map.of()));
  }

  @Test
  void showsTheRealDefaults() throws IOException {
    String text = Files.readString(FILE);
    assertThat(switchedOn(text.substring(0, text.indexOf("Examples, off by default"))))
        .usingRecursiveComparison()
        .usingOverriddenEquals()
        .ignoringFields("keysInForce")
        .isEqualTo(Settings.defaults(Map.of()));
  }

  @Test
  void hasOnlyKeysThatTakeEffect() throws IOException {
    Files.writeString(directory.resolve("cluster.secret"), "s".repeat(44) + "\n");
    Settings all = switchedOn(Files.readString(FILE));
    assertThat(all.ignoredKeys()).isEmpty();
    assertThat(all.identity().cluster()).isPresent();
    assertThat(all.listeners().tls()).isPresent();
    assertThat(all.shovels()).containsOnlyKeys("hr");
  }

  private Settings switchedOn(String text) throws IOException {
    return Settings.read(
        Files.writeString(directory.resolve("warren.conf"), text.replaceAll("(?m)^#(?!#)", "")),
        Map.of("DC2_PASSWORD", "secret"));
  }
}
