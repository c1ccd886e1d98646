package dev.warren.broker.erasure;

import dev.warren.queues.state.Erasure;
import dev.warren.storage.DataDirectory;
import dev.warren.storage.Directories;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the damaged data that a member of a cluster has set aside. It cannot be read reliably, so
 * it goes whole. By then the node has received all its shards from the others again.
 */
record SetAsideFiles(Path dataDirectory) implements ErasureService.Place {
  private static final Logger LOG = LoggerFactory.getLogger(SetAsideFiles.class);

  @Override
  public CompletableFuture<Long> erase(Erasure erasure) {
    try {
      for (Path entry : Directories.list(dataDirectory)) {
        if (!erasure.dryRun()
            && entry.getFileName().toString().startsWith(DataDirectory.SET_ASIDE_PREFIX)) {
          Directories.deleteTree(entry);
          LOG.warn("Deleted {}, which may have held messages of erasure {}", entry, erasure.name());
        }
      }
      return CompletableFuture.completedFuture(0L);
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
