package dev.warren.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives every {@link Broker} parameter the same broker for the whole run: the one at {@code
 * -Dbroker.uri}, or else a Warren that starts on first use and logs to {@code
 * target/shared-broker.log}.
 */
public final class SharedBroker implements ParameterResolver {
  static final String URI_PROPERTY = "broker.uri";

  public static boolean isWarren() {
    return System.getProperty(URI_PROPERTY, "").isEmpty();
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Broker.class;
  }

  @Override
  public Broker resolveParameter(ParameterContext parameter, ExtensionContext context) {
    if (!isWarren()) {
      return new Broker(URI.create(System.getProperty(URI_PROPERTY)));
    }
    return context
        .getRoot()
        .getStore(Namespace.GLOBAL)
        .getOrComputeIfAbsent(Running.class, key -> Running.start(), Running.class)
        .warren()
        .broker();
  }

  private record Running(WarrenProcess warren) implements AutoCloseable {
    static Running start() {
      try {
        return new Running(WarrenProcesses.create().start());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() throws IOException {
      try (warren) {
        int status = warren.isAlive() ? warren.terminate() : warren.awaitExit();
        Files.writeString(Path.of("target", "shared-broker.log"), warren.output());
        assertThat(status).as("exit status of the shared broker:%n%s", warren.output()).isZero();
      }
    }
  }
}
