package dev.warren.launcher.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.access.NamePattern;
import dev.warren.broker.json.DefinitionException;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.WebhookUrl;
import java.nio.charset.StandardCharsets;
import java.util.regex.PatternSyntaxException;

/** Reads the input's first line as a broker's URI, a webhook's URL and a pattern for the rest. */
public final class NamesFuzzer {
  private NamesFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String[] lines = new String(input, StandardCharsets.UTF_8).split("\n", 2);
    checkBrokerUri(lines[0]);
    checkWebhookUrl(lines[0]);
    checkPattern(lines[0], lines[lines.length - 1]);
  }

  /** What is shown of a URI names the same place, and no user. */
  private static void checkBrokerUri(String text) {
    BrokerUri uri;
    try {
      uri = BrokerUri.parse(text);
    } catch (DefinitionException refused) {
      return;
    }
    assertThat(uri.shown()).doesNotContain("?").doesNotMatch("\\w+://[^/]*@.*");
    assertThat(uri.port()).isBetween(1, 65_535);
    assertThat(uri.heartbeatSeconds()).isBetween(0, 65_535);
    assertThat(uri.connectionTimeoutMs()).isPositive();
  }

  private static void checkWebhookUrl(String text) {
    WebhookUrl url;
    try {
      url = WebhookUrl.parse(text);
    } catch (DefinitionException refused) {
      return;
    }
    assertThat(WebhookUrl.parse(url.origin()))
        .isEqualTo(new WebhookUrl(url.tls(), url.host(), url.port(), "/", null));
  }

  /** A pattern that is accepted ends its match, and an earlier match does not change its answer. */
  private static void checkPattern(String regex, String name) {
    try {
      NamePattern.check(regex);
    } catch (PatternSyntaxException refused) {
      return;
    }
    NamePattern used = new NamePattern(regex);
    used.matches(regex);
    assertThat(used.matches(name)).isEqualTo(new NamePattern(regex).matches(name));
  }
}
