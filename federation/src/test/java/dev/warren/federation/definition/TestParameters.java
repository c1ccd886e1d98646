package dev.warren.federation.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.broker.json.Document;
import dev.warren.broker.json.Fields;

/** Parameter values for tests, from JSON with single quotes. */
public final class TestParameters {
  private TestParameters() {}

  public static Fields fields(String members) {
    byte[] json = ("{" + members + "}").replace('\'', '"').getBytes(UTF_8);
    return Fields.of(Document.parseSmall("value", json).root());
  }

  /** A shovel from this broker, and to it unless the members give a {@code dest-uri}. */
  public static ShovelSpec shovel(String members) {
    String destination = members.contains("dest-uri") ? "" : "'dest-uri': 'amqp://', ";
    return ShovelJson.read(fields("'src-uri': 'amqp://', " + destination + members));
  }
}
