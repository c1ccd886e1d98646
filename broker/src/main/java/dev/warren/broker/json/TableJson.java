package dev.warren.broker.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/**
 * Converts between AMQP field tables and JSON objects. Every whole number reads as 64 bits, as in
 * RabbitMQ.
 */
public final class TableJson {
  public static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private TableJson() {}

  public static FieldTable read(JsonNode object) {
    FieldTable.Builder table = FieldTable.builder();
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      if (!Octets.fitsShortString(field.getKey())) {
        throw new DefinitionException("a key is longer than 255 bytes");
      }
      table.put(field.getKey(), value(field.getKey(), field.getValue()));
    }
    return table.build();
  }

  private static FieldValue value(String key, JsonNode json) {
    return switch (json.getNodeType()) {
      case STRING -> FieldValue.of(json.textValue());
      case BOOLEAN -> FieldValue.of(json.booleanValue());
      case NUMBER -> number(key, json);
      case OBJECT -> FieldValue.of(read(json));
      case ARRAY -> new FieldValue.Array(json.valueStream().map(v -> value(key, v)).toList());
      default -> new FieldValue.None();
    };
  }

  private static FieldValue number(String key, JsonNode json) {
    if (json.isIntegralNumber() && json.canConvertToLong()) {
      return FieldValue.of(json.longValue());
    } else if (json.isFloatingPointNumber() && Double.isFinite(json.doubleValue())) {
      return new FieldValue.Float64(json.doubleValue());
    }
    throw Fields.mustBe(key, "a number that fits 64 bits");
  }

  public static ObjectNode write(FieldTable table) {
    ObjectNode object = NODES.objectNode();
    table.entries().forEach((key, value) -> object.set(key, json(value)));
    return object;
  }

  public static JsonNode texts(List<String> texts) {
    return NODES.arrayNode().addAll(texts.stream().map(NODES::textNode).toList());
  }

  private static JsonNode json(FieldValue value) {
    Long number = value.asLong();
    if (number != null) {
      return NODES.numberNode(number);
    } else if (value instanceof FieldValue.LongString text) {
      return NODES.textNode(text.asText());
    } else if (value instanceof FieldValue.Binary bytes) {
      return NODES.textNode(bytes.value().text());
    } else if (value instanceof FieldValue.Bool flag) {
      return NODES.booleanNode(flag.value());
    } else if (value instanceof FieldValue.Float32 fraction) {
      return NODES.numberNode((double) fraction.value());
    } else if (value instanceof FieldValue.Float64 fraction) {
      return NODES.numberNode(fraction.value());
    } else if (value instanceof FieldValue.Decimal decimal) {
      return NODES.numberNode(BigDecimal.valueOf(decimal.unscaled(), decimal.scale()));
    } else if (value instanceof FieldValue.Timestamp time) {
      return NODES.numberNode(time.epochSeconds());
    } else if (value instanceof FieldValue.Table table) {
      return write(table.value());
    } else if (value instanceof FieldValue.Array array) {
      return NODES.arrayNode().addAll(array.values().stream().map(TableJson::json).toList());
    }
    return NODES.nullNode();
  }
}
