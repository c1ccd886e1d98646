package dev.warren.broker.monitoring;

import dev.warren.broker.report.MemoryReport;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Measures this process's memory. */
final class MemoryProbe {
  private static final Path STATUS = Path.of("/proc/self/status");

  /** The journals are mapped files, which the kernel takes back at will, so they are left out. */
  private static final Pattern RESIDENT = Pattern.compile("RssAnon:\\s*(\\d+) kB");

  private MemoryProbe() {}

  static MemoryReport read(long bufferBytes) {
    MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
    MemoryUsage code = ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage();
    long committed = heap.getCommitted() + code.getCommitted();
    return new MemoryReport(
        resident().orElse(committed + bufferBytes),
        heap.getUsed(),
        code.getUsed(),
        bufferBytes,
        committed - heap.getUsed() - code.getUsed());
  }

  private static OptionalLong resident() {
    try {
      Matcher line = RESIDENT.matcher(Files.readString(STATUS, StandardCharsets.ISO_8859_1));
      return line.find()
          ? OptionalLong.of(Long.parseLong(line.group(1)) * 1024)
          : OptionalLong.empty();
    } catch (IOException notLinux) {
      return OptionalLong.empty();
    }
  }
}
