package dev.warren.tests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives each {@link WarrenProcess} parameter a process of its own, not yet started. It is killed
 * after the test, and what it printed is shown if the test failed.
 */
final class WarrenProcesses implements ParameterResolver, AfterEachCallback {
  private static final Namespace NAMESPACE = Namespace.create(WarrenProcesses.class);

  private record Issued(List<WarrenProcess> processes) {}

  static WarrenProcess create() {
    try {
      // Not the system's temporary directory, which may be in memory and ignore syncs.
      Path target = Files.createDirectories(Path.of("target").toAbsolutePath());
      return new WarrenProcess(Files.createTempDirectory(target, "warren-"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == WarrenProcess.class;
  }

  @Override
  public WarrenProcess resolveParameter(ParameterContext parameter, ExtensionContext context) {
    WarrenProcess process = create();
    issued(context).add(process);
    return process;
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    for (WarrenProcess process : issued(context)) {
      try (process) {
        if (context.getExecutionException().isPresent()) {
          process.printEveryOutput();
        }
      }
    }
  }

  private static List<WarrenProcess> issued(ExtensionContext context) {
    return context
        .getStore(NAMESPACE)
        .getOrComputeIfAbsent(Issued.class, key -> new Issued(new ArrayList<>()), Issued.class)
        .processes();
  }
}
