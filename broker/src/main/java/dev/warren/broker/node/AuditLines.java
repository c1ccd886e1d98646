package dev.warren.broker.node;

import dev.warren.storage.Damage;
import dev.warren.storage.Encryption;
import dev.warren.storage.LogLines;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives an audit log its lines as text, whether or not they are stored encrypted. Used by one
 * thread.
 */
public final class AuditLines {
  private static final Logger LOG = LoggerFactory.getLogger(AuditLines.class);

  private final LogLines lines;
  private List<Damage> reported = List.of();

  public AuditLines(LogLines lines) {
    this.lines = lines;
  }

  public static AuditLines unencrypted(Path current) {
    return new AuditLines(new LogLines(current, Encryption.OFF));
  }

  /**
   * Hands over the lines of the previous file and the current one, and logs any sign of tampering.
   */
  public void read(Consumer<String> reader) throws IOException {
    List<Damage> found = lines.read(reader);
    if (!found.equals(reported)) {
      found.forEach(damage -> LOG.error("Found damaged data in the audit log {}", damage));
      reported = found;
    }
  }

  /** Returns the text to append for these lines. Call {@link #written} once it is in the file. */
  public String encode(List<String> added) {
    return lines.encode(added);
  }

  public void written() {
    lines.written();
  }
}
