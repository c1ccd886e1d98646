package dev.warren.tests.pressure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real, small file system, in a mount namespace of its own that ends with this JVM. */
final class SmallDisk implements AutoCloseable {
  private static final String TMPFS = "mount -t tmpfs -o size=$1m tmpfs .";
  private static final String EXT4 =
      "truncate -s $1M image && mkfs.ext4 -q -m 0 -b 4096 image && mount -o loop image .";

  private final Process holder;
  private final Path mountPoint;
  private final int megabytes;
  private final List<String> entryFlags;

  private SmallDisk(Process holder, Path mountPoint, int megabytes, String... entryFlags) {
    this.holder = holder;
    this.mountPoint = mountPoint;
    this.megabytes = megabytes;
    this.entryFlags = List.of(entryFlags);
  }

  /** Skips the test except on Linux with user namespaces. */
  static SmallDisk tmpfs(Path mountPoint, int megabytes) {
    return new SmallDisk(
        mount("-rm", TMPFS, mountPoint, megabytes), mountPoint, megabytes, "-m", "-U");
  }

  /** Skips the test except for root on Linux. */
  static SmallDisk ext4(Path mountPoint, int megabytes) {
    return new SmallDisk(mount("-m", EXT4, mountPoint, megabytes), mountPoint, megabytes, "-m");
  }

  private static Process mount(String flags, String command, Path mountPoint, int megabytes) {
    String script = "{ " + command + " && nsenter -V; } >/dev/null && echo mounted && exec cat";
    String answer;
    try {
      Process holder =
          new ProcessBuilder("unshare", flags, "sh", "-c", script, "sh", "" + megabytes)
              .directory(mountPoint.toFile())
              .redirectErrorStream(true)
              .start();
      answer = holder.inputReader(UTF_8).readLine();
      if ("mounted".equals(answer)) {
        return holder;
      }
    } catch (IOException e) {
      answer = e.getMessage();
    }
    return abort("Cannot mount a small file system here: " + answer);
  }

  WarrenProcess host(WarrenProcess warren) {
    var command =
        new ArrayList<>(List.of("nsenter", "--preserve-credentials", "-t" + holder.pid()));
    command.addAll(entryFlags);
    return warren.withDataDirectory(mountPoint.resolve("data")).through(command);
  }

  /** Takes the last free byte, as another program might. */
  void fill() throws IOException {
    try (OutputStream out = Files.newOutputStream(filler())) {
      assertThatIOException().isThrownBy(() -> out.write(new byte[megabytes << 20]));
    }
  }

  void unfill() throws IOException {
    Files.delete(filler());
  }

  private Path filler() {
    return Path.of("/proc/" + holder.pid() + "/root" + mountPoint, "filler");
  }

  @Override
  public void close() {
    holder.destroy();
  }
}
