import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;

/**
 * {@code java BuildLock.java FILE COMMAND...} runs a command while it holds a lock on a file. The
 * system frees the lock however its holder dies. This stands in for flock(1), which macOS lacks.
 */
final class BuildLock {
  public static void main(String[] args) throws IOException, InterruptedException {
    if (Runtime.version().feature() < 17) {
      System.err.println("warren: JDK 17 or newer is needed, and this is " + Runtime.version());
      System.exit(1);
    }
    try (FileChannel file = FileChannel.open(Path.of(args[0]), CREATE, WRITE)) {
      file.lock();
      List<String> command = List.of(args).subList(1, args.length);
      System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
    }
  }
}
