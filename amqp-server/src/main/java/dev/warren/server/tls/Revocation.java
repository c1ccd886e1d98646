package dev.warren.server.tls;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which of a client's certificates are looked up in revocation lists, and where those come from.
 *
 * @param httpTimeout null unless lists are fetched from the addresses that certificates give
 */
public record Revocation(Mode mode, List<Path> directories, @Nullable Duration httpTimeout) {
  public static final Revocation NONE = new Revocation(Mode.OFF, List.of(), null);

  public enum Mode {
    OFF,
    /** The client's own certificate needs a current list. */
    PEER,
    /** So does each authority below the root. */
    CHAIN,
    /** As {@link #CHAIN}, but a certificate without a current list passes. */
    BEST_EFFORT
  }
}
