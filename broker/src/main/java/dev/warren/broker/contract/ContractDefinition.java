package dev.warren.broker.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;

/**
 * A contract's settings, read from its runtime parameter.
 *
 * @param exchange empty for the default exchange
 * @param routingKey a topic pattern
 */
public record ContractDefinition(String exchange, String routingKey, Mode mode, JsonNode schema) {
  public enum Mode {
    ENFORCE,
    REPORT_ONLY;

    public String wireName() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  private static final ObjectMapper JSON = new ObjectMapper();

  /** Reads a value that was checked when it was set. */
  public static ContractDefinition read(String json) {
    JsonNode value;
    try {
      value = JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String exchange = value.path("exchange").asText();
    return new ContractDefinition(
        exchange.equals("amq.default") ? "" : exchange,
        value.hasNonNull("routing-key") ? value.path("routing-key").asText() : "#",
        value.path("mode").asText().equals(Mode.REPORT_ONLY.wireName())
            ? Mode.REPORT_ONLY
            : Mode.ENFORCE,
        value.path("schema"));
  }
}
