package dev.warren.routing;

import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.codec.PropertiesView;
import dev.warren.codec.ReplyCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the part of a message that a consistent-hash exchange routes by. Messages that lack that
 * part all hash alike.
 */
interface HashSource {
  HashSource ROUTING_KEY = (key, properties) -> Hashes.of(key);

  long hash(String routingKey, PropertiesView properties);

  static HashSource of(FieldTable exchangeArguments) {
    String header = textArgument(exchangeArguments, "hash-header");
    String property = textArgument(exchangeArguments, "hash-property");
    if (header != null && property != null) {
      throw refused("hash-header and hash-property are mutually exclusive");
    }
    if (header != null) {
      Octets name = Octets.of(header);
      return (key, properties) -> hashValue(properties.header(name));
    }
    if (property == null) {
      return ROUTING_KEY;
    }
    return switch (property) {
      case "correlation_id" -> (key, properties) -> hashOctets(properties.correlationId());
      case "message_id" -> (key, properties) -> hashOctets(properties.messageIdOctets());
      case "timestamp" -> (key, properties) -> hashNumber(properties.timestamp());
      default -> throw refused("Unsupported property: " + property);
    };
  }

  private static long hashValue(@Nullable FieldValue header) {
    if (header == null) {
      return 0;
    }
    FieldValue value = HeaderCondition.comparable(header);
    if (value instanceof FieldValue.LongString string) {
      return hashOctets(string.value());
    }
    if (value instanceof FieldValue.Int64 integer) {
      return hashNumber(integer.value());
    }
    // The encoding is the same on every JVM, which a record's hashCode need not be.
    ByteBuf encoded = Unpooled.buffer();
    FieldTable.EMPTY.with("", value).write(encoded);
    return Hashes.of(ByteBufUtil.getBytes(encoded));
  }

  private static long hashOctets(@Nullable Octets octets) {
    return octets == null ? 0 : Hashes.of(octets.toByteArray());
  }

  private static long hashNumber(@Nullable Long number) {
    return number == null ? 0 : Hashes.mix(number);
  }

  private static @Nullable String textArgument(FieldTable arguments, String name) {
    FieldValue value = arguments.get(name);
    if (value != null && value.asText() == null) {
      throw refused("Invalid " + name + " field type " + value.typeName() + "; expected longstr");
    }
    return arguments.text(name);
  }

  private static AmqpException refused(String detail) {
    return new AmqpException(ReplyCode.PRECONDITION_FAILED, detail);
  }
}
