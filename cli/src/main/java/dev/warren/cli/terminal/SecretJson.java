package dev.warren.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;

/** Writes JSON that holds secrets, such as definitions. */
public final class SecretJson {
  private SecretJson() {}

  /**
   * Writes to a file that only its owner can read, or to standard output if {@code file} is null.
   */
  public static void write(JsonNode json, @Nullable Path file) throws IOException {
    if (file != null) {
      replace(file, (json.toPrettyString() + "\n").getBytes(UTF_8));
      return;
    }
    Terminal.json(json);
    if (System.out.checkError()) {
      throw new IOException("cannot write to standard output");
    }
  }

  /**
   * Renames an owner-only temporary file into place, since an existing file would keep its mode.
   */
  private static void replace(Path file, byte[] bytes) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new IOException(file + " is not a regular file");
    }
    Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
    Path draft = Files.createTempFile(target.getParent(), ".warren", null);
    try {
      Files.move(Files.write(draft, bytes), target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
