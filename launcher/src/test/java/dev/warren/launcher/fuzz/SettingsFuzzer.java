package dev.warren.launcher.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.launcher.settings.Settings;
import dev.warren.launcher.settings.SettingsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Reads the input as a settings file. It gives settings or a {@link SettingsException}, and the
 * same again as Windows would save it.
 */
public final class SettingsFuzzer {
  /** What could name a file outside the directory. */
  private static final Pattern ESCAPE = Pattern.compile("(include|\\$\\(<)[^\\n]*(/|\\.\\.)");

  private static final String BYTE_ORDER_MARK = new String("\uFEFF".getBytes(UTF_8), ISO_8859_1);

  private SettingsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    String text = new String(input, ISO_8859_1);
    if (!ESCAPE.matcher(text).find()) {
      check("warren.conf", text);
    }
  }

  /** Each character of {@code bytes} is one byte of the file. */
  static void check(String name, String bytes) throws IOException {
    try (Scratch scratch = Scratch.create()) {
      Files.writeString(scratch.path().resolve("secret"), "from a file\n");
      Path file = scratch.path().resolve(name);
      Object outcome = read(file, bytes);
      if (!bytes.startsWith(BYTE_ORDER_MARK) && !bytes.contains("\r")) {
        assertThat(read(file, BYTE_ORDER_MARK + bytes.replace("\n", "\r\n"))).isEqualTo(outcome);
      }
    }
  }

  private static Object read(Path file, String bytes) throws IOException {
    Files.writeString(file, bytes, ISO_8859_1);
    try {
      return Settings.read(file, Map.of("PORT", "5673"));
    } catch (SettingsException refusal) {
      assertThat(refusal.getMessage()).isNotBlank();
      return refusal.getMessage();
    }
  }
}
