package dev.warren.launcher.settings;

import dev.warren.auth.http.HttpOptions;
import dev.warren.broker.login.Question.Subject;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads {@code auth_http.*}. */
final class AuthHttpKeys {
  private static final String PREFIX = "auth_http.";
  private static final Duration TIMEOUT = Duration.ofSeconds(15);
  private static final ValueType<URI> URL =
      new ValueType<>("an http or https URL, with no login or fragment", AuthHttpKeys::url);

  private AuthHttpKeys() {}

  static HttpOptions from(Conf conf) {
    Map<Subject, URI> paths = new EnumMap<>(Subject.class);
    for (Subject subject : Subject.values()) {
      paths.put(subject, path(conf, subject.name().toLowerCase(Locale.ROOT)));
    }
    Duration timeout = conf.get(PREFIX + "request_timeout", ValueType.TIMEOUT).orElse(TIMEOUT);
    return new HttpOptions(
        conf.get(PREFIX + "http_method", ValueType.oneOf("get", "post"))
            .equals(Optional.of("post")),
        path(conf, "user"),
        paths,
        conf.get(PREFIX + "connection_timeout", ValueType.TIMEOUT).orElse(timeout),
        timeout,
        TlsKeys.dialling(conf, PREFIX + "ssl_options"));
  }

  private static URI path(Conf conf, String name) {
    return conf.get(PREFIX + name + "_path", URL)
        .orElse(URI.create("http://localhost:8000/auth/" + name));
  }

  private static Optional<URI> url(String text) {
    try {
      return Optional.of(new URI(text))
          .filter(uri -> text.matches("(?i)https?://.*") && uri.getHost() != null)
          .filter(uri -> uri.getRawUserInfo() == null && uri.getRawFragment() == null);
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }
}
