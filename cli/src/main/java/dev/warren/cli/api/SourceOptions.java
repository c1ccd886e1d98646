package dev.warren.cli.api;

import dev.warren.cli.terminal.Prompts;
import dev.warren.cli.terminal.Terminal;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The command-line options that choose the HTTP API of the broker that a migration leaves. */
public final class SourceOptions {
  /**
   * That API, and how it was logged in to.
   *
   * @param authorities those that it was told to trust, as the {@code cacerts} of a URI, or empty
   */
  public record Source(Api api, String url, String user, String password, String authorities) {
    @Override
    public String toString() {
      return url;
    }
  }

  @Option(
      names = "--from",
      paramLabel = "URL",
      description = "RabbitMQ's management API, such as http://admin@rabbit:15672 ($WARREN_FROM).")
  private @Nullable String url;

  @Option(
      names = "--from-password-file",
      paramLabel = "FILE",
      description = "Holds that user's password ($WARREN_FROM_PASSWORD is the password itself).")
  private @Nullable Path passwordFile;

  @Option(
      names = "--from-cacert",
      paramLabel = "FILE",
      description = "The authorities to trust for its HTTPS and AMQPS, in PEM form.")
  private @Nullable Path caFile;

  public boolean isGiven() {
    return givenUrl().isPresent();
  }

  private Optional<String> givenUrl() {
    return Optional.ofNullable(url).or(() -> ApiOptions.variable("WARREN_FROM"));
  }

  public Source connect(Duration timeout) throws IOException {
    URI address =
        ApiOptions.parse(
            givenUrl()
                .orElseThrow(
                    () ->
                        new CommandFailure(
                            CommandFailure.Kind.USAGE,
                            "say where RabbitMQ is, such as --from http://admin@rabbit:15672")));
    String[] login = Objects.requireNonNullElse(address.getUserInfo(), "guest").split(":", 2);
    if (url != null && login.length == 2) {
      Terminal.note(
          "Warning: a password in --from shows in the process list. --from-password-file keeps it out");
    }
    String password =
        passwordFile == null && login.length == 2
            ? login[1]
            : password(login[0], address.getUserInfo() == null);
    SSLContext tls = caFile == null ? null : TrustedCertificates.only(List.of(caFile));
    String base = ApiOptions.base(address);
    return new Source(
        Api.withPassword(new HttpCalls(tls, timeout), base, login[0], password),
        base,
        login[0],
        password,
        caFile == null ? "" : TrustedCertificates.encode(caFile));
  }

  private String password(String user, boolean isDefault) throws IOException {
    if (passwordFile != null) {
      return ApiOptions.secretIn(passwordFile);
    }
    Optional<String> set = ApiOptions.variable("WARREN_FROM_PASSWORD");
    if (set.isPresent()) {
      return set.get();
    } else if (isDefault) {
      return "guest";
    } else if (Prompts.isAtTerminal()) {
      return Prompts.password("Password for " + user + " at RabbitMQ");
    }
    throw new CommandFailure(
        CommandFailure.Kind.USAGE,
        "no password for '"
            + user
            + "' at RabbitMQ: use --from-password-file or WARREN_FROM_PASSWORD");
  }
}
