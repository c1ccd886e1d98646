package dev.warren.broker.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.NamePattern;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields of a JSON object from outside, checking their types. A null counts as absent.
 * Errors name a field, never its value.
 */
public final class Fields {
  /** Keeps every change far below the largest record of the topology's log. */
  private static final int MAX_ENTRY_BYTES = 64 << 10;

  private final JsonNode object;

  private Fields(JsonNode object) {
    this.object = object;
  }

  public static Fields of(JsonNode entry) {
    if (!entry.isObject()) {
      throw new DefinitionException("must be a JSON object");
    }
    String json = entry.toString();
    if (json.getBytes(UTF_8).length > MAX_ENTRY_BYTES) {
      throw new DefinitionException("larger than " + (MAX_ENTRY_BYTES >> 10) + " KiB");
    } else if (!UTF_8.newEncoder().canEncode(json)) {
      throw new DefinitionException("holds half of a Unicode surrogate pair");
    }
    return new Fields(entry);
  }

  /** Returns a name that has 1 to 255 bytes. */
  public static String checkName(String key, String name) {
    if (name.isEmpty() || !Octets.fitsShortString(name)) {
      throw mustBe(key, "1 to 255 bytes long");
    }
    return name;
  }

  public static DefinitionException mustBe(String key, String expected) {
    return new DefinitionException("'" + key + "' must be " + expected);
  }

  public boolean has(String key) {
    return object.hasNonNull(key);
  }

  public JsonNode required(String key) {
    if (!has(key)) {
      throw new DefinitionException("'" + key + "' is missing");
    }
    return object.get(key);
  }

  public String text(String key) {
    if (!required(key).isTextual()) {
      throw mustBe(key, "text");
    }
    return object.get(key).textValue();
  }

  public String text(String key, String fallback) {
    return has(key) ? text(key) : fallback;
  }

  /** Text that fits AMQP's short string. */
  public String shortText(String key) {
    if (!Octets.fitsShortString(text(key))) {
      throw mustBe(key, "at most 255 bytes long");
    }
    return text(key);
  }

  public String shortText(String key, String fallback) {
    return has(key) ? shortText(key) : fallback;
  }

  /** Reads a boolean. As in RabbitMQ, it may be in quotes. */
  public boolean flag(String key, boolean fallback) {
    return switch (has(key) ? object.get(key).asText() : Boolean.toString(fallback)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw mustBe(key, "true or false");
    };
  }

  public long number(String key, long fallback) {
    if (!has(key)) {
      return fallback;
    }
    JsonNode value = object.get(key);
    if (!value.isIntegralNumber() || !value.canConvertToLong()) {
      throw mustBe(key, "a whole number");
    }
    return value.longValue();
  }

  /** Reads a number from zero to {@code max}, which may be in quotes. */
  public long count(String key, long fallback, long max) {
    String digits = has(key) ? object.get(key).asText() : Long.toString(fallback);
    if (!digits.matches("\\d{1,18}") || Long.parseLong(digits) > max) {
      throw mustBe(key, "a whole number from 0 to " + max);
    }
    return Long.parseLong(digits);
  }

  /** One of an enum's constants, written like {@code on-confirm}, or null if absent. */
  public <E extends Enum<E>> @Nullable E choice(String key, Class<E> type) {
    List<E> constants = List.of(type.getEnumConstants());
    List<String> words =
        constants.stream()
            .map(each -> each.name().toLowerCase(Locale.ROOT).replace('_', '-'))
            .toList();
    if (has(key) && !words.contains(text(key))) {
      throw mustBe(key, "one of " + String.join(", ", words));
    }
    return has(key) ? constants.get(words.indexOf(text(key))) : null;
  }

  /** Refuses any other key, which is most likely a misspelt one. */
  public void checkKeys(Set<String> known) {
    for (var field : object.properties()) {
      if (!known.contains(field.getKey())) {
        throw new DefinitionException("'" + field.getKey() + "' is not a known key");
      }
    }
  }

  /**
   * Reads a nested object, which is empty if absent. {@code rabbitmqctl} writes some as lists of
   * pairs.
   */
  public Fields object(String key) {
    JsonNode value = object.path(key);
    if (!has(key) || (value.isArray() && value.valueStream().allMatch(Fields::isPair))) {
      ObjectNode pairs = TableJson.NODES.objectNode();
      value.forEach(pair -> pairs.set(pair.get(0).textValue(), pair.get(1)));
      return new Fields(pairs);
    } else if (!value.isObject()) {
      throw mustBe(key, "a JSON object");
    }
    return new Fields(value);
  }

  private static boolean isPair(JsonNode node) {
    return node.isArray() && node.size() == 2 && node.get(0).isTextual();
  }

  /** Returns a copy of the object. */
  public ObjectNode toJson() {
    return object.deepCopy();
  }

  public FieldTable toTable() {
    return TableJson.read(object);
  }

  /** A list of texts, or one text with commas between them, as older versions write tags. */
  public List<String> words(String key) {
    JsonNode value = object.path(key);
    Stream<String> words;
    if (value.isArray() && value.valueStream().allMatch(JsonNode::isTextual)) {
      words = value.valueStream().map(JsonNode::textValue);
    } else if (value.isTextual() || !has(key)) {
      words = Stream.of(text(key, "").split(",", -1));
    } else {
      throw mustBe(key, "a list of texts");
    }
    return words.map(String::strip).filter(word -> !word.isEmpty()).distinct().toList();
  }

  /** A regular expression, which must compile once {@code expand} has filled in its variables. */
  public String pattern(String key, UnaryOperator<String> expand) {
    String regex = text(key);
    try {
      NamePattern.check(expand.apply(regex));
    } catch (PatternSyntaxException e) {
      throw mustBe(key, "a regular expression: " + e.getDescription());
    }
    return regex;
  }

  public String pattern(String key) {
    return pattern(key, UnaryOperator.identity());
  }
}
