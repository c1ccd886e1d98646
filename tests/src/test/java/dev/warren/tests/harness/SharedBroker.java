package dev.warren.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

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
 * Gives every {@link Broker} and {@link Api} parameter the same broker for the whole run: the one
 * at {@code -Dbroker.uri} and {@code -Dbroker.http}, or else a Warren that starts on first use and
 * logs to {@code target/shared-broker.log}.
 */
public final class SharedBroker implements ParameterResolver {
  static final String URI_PROPERTY = "broker.uri";
  private static final String API_PROPERTY = "broker.http";

  public static boolean isWarren() {
    return System.getProperty(URI_PROPERTY, "").isEmpty();
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == Broker.class || type == Api.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    boolean api = parameter.getParameter().getType() == Api.class;
    if (!isWarren()) {
      assumeTrue(!api || System.getProperty(API_PROPERTY) != null, "needs -D" + API_PROPERTY);
      return api
          ? new Api(URI.create(System.getProperty(API_PROPERTY)))
          : new Broker(URI.create(System.getProperty(URI_PROPERTY)));
    }
    WarrenProcess warren =
        context
            .getRoot()
            .getStore(Namespace.GLOBAL)
            .getOrComputeIfAbsent(Running.class, key -> Running.start(), Running.class)
            .warren();
    return api ? warren.api() : warren.broker();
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
