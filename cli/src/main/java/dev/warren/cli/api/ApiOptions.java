package dev.warren.cli.api;

import static java.util.Optional.ofNullable;
import static picocli.CommandLine.ScopeType.INHERIT;

import dev.warren.cli.api.CommandFailure.Kind;
import dev.warren.cli.terminal.Prompts;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The command-line options that choose the HTTP API and the login. Each falls back to the
 * environment, and then to a node's settings.
 */
public final class ApiOptions {
  public static final Duration USUAL_TIMEOUT = Duration.ofMinutes(1);

  @Option(
      names = "--url",
      paramLabel = "URL",
      scope = INHERIT,
      description = "The management API ($WARREN_URL, or http://127.0.0.1:15672).")
  private @Nullable String url;

  @Option(
      names = {"-u", "--username"},
      paramLabel = "NAME",
      scope = INHERIT,
      description = "Whom to log in as ($WARREN_USER, or guest).")
  private @Nullable String user;

  @Option(
      names = "--password-file",
      paramLabel = "FILE",
      scope = INHERIT,
      description = "Holds the password ($WARREN_PASSWORD_FILE, or $WARREN_PASSWORD itself).")
  private @Nullable Path passwordFile;

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      scope = INHERIT,
      description =
          "Holds an OAuth 2 token to log in with ($WARREN_TOKEN_FILE, or $WARREN_TOKEN itself).")
  private @Nullable Path tokenFile;

  @Option(
      names = "--cacert",
      paramLabel = "FILE",
      scope = INHERIT,
      description = "The authorities to trust for HTTPS, in PEM form ($WARREN_CACERT).")
  private @Nullable Path caFile;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      scope = INHERIT,
      description = "A node's settings, for its port and default user ($WARREN_CONFIG).")
  private @Nullable Path config;

  @Option(
      names = {"-t", "--timeout"},
      paramLabel = "SECONDS",
      scope = INHERIT,
      description = "How long to wait for each answer (default: 60).")
  private @Nullable Integer timeoutSeconds;

  private @Nullable Api api;

  public Api api() {
    return api(USUAL_TIMEOUT);
  }

  /** Returns the timeout without connecting, for a command that waits for its node to start. */
  public Duration timeout(Duration usual) {
    return timeoutSeconds == null ? usual : Duration.ofSeconds(timeoutSeconds);
  }

  /** Returns the client, with another default timeout. Only the first call's default counts. */
  public Api api(Duration usualTimeout) {
    if (api == null) {
      try {
        api = connect(timeout(usualTimeout));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return api;
  }

  public Optional<Path> configFile() {
    return file(config, "WARREN_CONFIG");
  }

  private Api connect(Duration timeout) throws IOException {
    if (timeout.toSeconds() < 1) {
      throw new CommandFailure(Kind.USAGE, "--timeout must be at least 1");
    }
    Path operatorFile = variable(NodeSettings.OPERATOR_FILE).map(Path::of).orElse(null);
    if (operatorFile != null && !choosesBrokerOrLogin()) {
      return asOperator(operatorFile, timeout);
    }
    NodeSettings.LocalApi local = NodeSettings.provided().read(configFile());
    URI address =
        parse(
            ofNullable(url)
                .or(() -> variable("WARREN_URL"))
                .or(() -> ofNullable(local.url()))
                .orElseThrow(
                    () ->
                        new CommandFailure(
                            Kind.USAGE, "these settings have no management port: use --url")));
    List<String> inUrl =
        address.getUserInfo() == null ? List.of() : List.of(address.getUserInfo().split(":", 2));
    String name =
        ofNullable(user)
            .or(() -> inUrl.stream().findFirst())
            .or(() -> variable("WARREN_USER"))
            .orElse(local.user());

    List<Path> trusted = file(caFile, "WARREN_CACERT").map(List::of).orElse(local.certificates());
    SSLContext tls =
        address.getScheme().equals("https") && !trusted.isEmpty()
            ? TrustedCertificates.only(trusted)
            : null;
    HttpCalls calls = new HttpCalls(tls, timeout);
    Optional<String> token = token(user != null || passwordFile != null || !inUrl.isEmpty());
    return token.isPresent()
        ? Api.withToken(calls, base(address), token.get())
        : Api.withPassword(calls, base(address), name, password(name, inUrl, local));
  }

  /** A user on the command line or in the URL comes before a token in the environment. */
  private Optional<String> token(boolean userIsGiven) throws IOException {
    if (userIsGiven && tokenFile != null) {
      throw new CommandFailure(Kind.USAGE, "give either --token-file, or a user and password");
    } else if (userIsGiven) {
      return Optional.empty();
    }
    Path file = file(tokenFile, "WARREN_TOKEN_FILE").orElse(null);
    return file == null ? variable("WARREN_TOKEN").map(String::strip) : Optional.of(secretIn(file));
  }

  static String secretIn(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return Prompts.passwordIn(in, file.toString());
    }
  }

  private boolean choosesBrokerOrLogin() {
    return Stream.of(url, user, passwordFile, tokenFile, config).anyMatch(Objects::nonNull)
        || Stream.of("WARREN_URL", "WARREN_USER", "WARREN_TOKEN", "WARREN_TOKEN_FILE")
            .anyMatch(name -> variable(name).isPresent());
  }

  /** The file holds a URL whose password is the operator's token. */
  private static Api asOperator(Path file, Duration timeout) throws IOException {
    URI address;
    try {
      address = parse(Files.readString(file));
    } catch (NoSuchFileException e) {
      throw new CommandFailure(
          Kind.UNREACHABLE, "Warren is not running, or is still starting: there is no " + file);
    } catch (AccessDeniedException e) {
      throw new CommandFailure(
          Kind.DENIED,
          "only root and Warren's own user may read " + file + ". Others log in with -u");
    }
    String token = String.valueOf(address.getUserInfo()).replaceFirst("^:", "");
    return Api.withPassword(new HttpCalls(null, timeout), base(address), "", token);
  }

  private String password(String name, List<String> inUrl, NodeSettings.LocalApi local)
      throws IOException {
    if (passwordFile == null && inUrl.size() == 2 && inUrl.get(0).equals(name)) {
      return inUrl.get(1);
    }
    Path file = file(passwordFile, "WARREN_PASSWORD_FILE").orElse(null);
    if (file != null) {
      return secretIn(file);
    }
    Optional<String> set = variable("WARREN_PASSWORD");
    if (set.isPresent()) {
      return set.get();
    } else if (name.equals(local.user())) {
      return local.password();
    } else if (Prompts.isAtTerminal()) {
      return Prompts.password("Password for " + name);
    }
    throw new CommandFailure(
        Kind.USAGE, "no password for '" + name + "': use --password-file or WARREN_PASSWORD");
  }

  /** An error never quotes the text, which may hold a password. */
  static URI parse(String text) {
    var wrong =
        new CommandFailure(Kind.USAGE, "the URL must be like http://host:15672 or https://host");
    try {
      URI address = new URI(text.strip());
      if (address.getHost() == null
          || address.getPort() > 65535
          || !String.valueOf(address.getScheme()).matches("https?")) {
        throw wrong;
      }
      return address;
    } catch (URISyntaxException e) {
      throw wrong;
    }
  }

  static String base(URI address) {
    String port = address.getPort() < 0 ? "" : ":" + address.getPort();
    String prefix = address.getRawPath().replaceFirst("(/api)?/*$", "");
    return address.getScheme() + "://" + address.getHost() + port + prefix;
  }

  private static Optional<Path> file(@Nullable Path option, String variable) {
    return ofNullable(option).or(() -> variable(variable).map(Path::of));
  }

  static Optional<String> variable(String name) {
    return ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
  }
}
