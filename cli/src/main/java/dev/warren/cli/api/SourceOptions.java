package dev.warren.cli.api;

import dev.warren.cli.terminal.Prompts;
import dev.warren.cli.terminal.Terminal;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The command-line options that choose the HTTP APIs of the brokers that a migration reads. */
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

  @Option(
      names = "--source-api",
      paramLabel = "URL",
      description =
          "The management API, with a user, of a broker whose exchanges RabbitMQ's links read. May be repeated ($WARREN_SOURCE_API, with spaces between).")
  private List<String> linkSources = new ArrayList<>();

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
    String[] login = loginOf(address);
    if (url != null && login.length == 2) {
      Terminal.note(
          "Warning: a password in --from shows in the process list. --from-password-file keeps it out");
    }
    String password = passwordFile == null && login.length == 2 ? login[1] : password(address);
    return connect(address, password, timeout);
  }

  /** Logs in to the brokers from which the old broker's links read. */
  public List<Source> connectToLinkSources(Duration timeout) throws IOException {
    List<String> urls =
        linkSources.isEmpty()
            ? ApiOptions.variable("WARREN_SOURCE_API").stream()
                .flatMap(Pattern.compile("\\s+")::splitAsStream)
                .filter(each -> !each.isEmpty())
                .toList()
            : linkSources;
    List<Source> sources = new ArrayList<>();
    for (String each : urls) {
      URI address = ApiOptions.parse(each);
      String[] login = loginOf(address);
      if (!linkSources.isEmpty() && login.length == 2) {
        Terminal.note(
            "Warning: a password in --source-api shows in the process list. WARREN_SOURCE_API keeps it out");
      }
      String password =
          login.length == 2
              ? login[1]
              : ask(address, ApiOptions.base(address), "give it in the URL, in WARREN_SOURCE_API");
      sources.add(connect(address, password, timeout));
    }
    return sources;
  }

  /** Returns the user, and then the password if the address has one. */
  private static String[] loginOf(URI address) {
    return Objects.requireNonNullElse(address.getUserInfo(), "guest").split(":", 2);
  }

  private Source connect(URI address, String password, Duration timeout) throws IOException {
    String user = loginOf(address)[0];
    SSLContext tls = caFile == null ? null : TrustedCertificates.only(List.of(caFile));
    String base = ApiOptions.base(address);
    return new Source(
        Api.withPassword(new HttpCalls(tls, timeout), base, user, password),
        base,
        user,
        password,
        caFile == null ? "" : TrustedCertificates.encode(caFile));
  }

  private String password(URI address) throws IOException {
    if (passwordFile != null) {
      return ApiOptions.secretIn(passwordFile);
    }
    Optional<String> set = ApiOptions.variable("WARREN_FROM_PASSWORD");
    return set.isPresent()
        ? set.get()
        : ask(address, "RabbitMQ", "use --from-password-file or WARREN_FROM_PASSWORD");
  }

  private static String ask(URI address, String broker, String otherWays) throws IOException {
    String user = loginOf(address)[0];
    if (address.getUserInfo() == null) {
      return "guest";
    } else if (Prompts.isAtTerminal()) {
      return Prompts.password("Password for " + user + " at " + broker);
    }
    throw new CommandFailure(
        CommandFailure.Kind.USAGE,
        "no password for '" + user + "' at " + broker + ": " + otherWays);
  }
}
