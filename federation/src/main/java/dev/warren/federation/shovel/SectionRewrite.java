package dev.warren.federation.shovel;

import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.codec.ValueWriter;
import dev.warren.amqp10.message.Sections;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.federation.definition.Amqp10Sections;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.federation.endpoint.LinkMessage;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.codec.EncodingCodes;

/**
 * Sets what a shovel's AMQP 1.0 destination asks for. All else in a message stays as it is encoded.
 */
final class SectionRewrite {
  private final Amqp10Sections given;
  private final Map<String, Object> annotations;
  private final boolean stampsTime;

  /** {@code hop} describes the shovel for the forward headers, which are annotations here. */
  SectionRewrite(Amqp10Sections given, ShovelSpec.Destination to, FieldTable hop) {
    this.given = given;
    this.stampsTime = to.timestampHeader();
    this.annotations = new LinkedHashMap<>(given.annotations());
    if (to.forwardHeaders()) {
      for (String name : List.of("shovelled-by", "shovel-type", "shovel-name")) {
        annotations.put("x-opt-" + name, String.valueOf(hop.text(name)));
      }
    }
  }

  void apply(LinkMessage message) {
    if (stampsTime) {
      annotations.put("x-opt-shovelled-timestamp", System.currentTimeMillis());
    }
    if (!annotations.isEmpty()
        || !given.properties().isEmpty()
        || !given.applicationProperties().isEmpty()) {
      message.editAsAmqp10(this::rewrite);
    }
  }

  private ByteBuf rewrite(ByteBuf message) {
    Sections own = Sections.of(message);
    ByteBuf bytes = Unpooled.buffer(message.readableBytes() + 256);
    ValueWriter out = new ValueWriter(bytes);
    keep(out, own.header());
    merge(out, Descriptors.MESSAGE_ANNOTATIONS, own.annotations(), annotations, out::symbol);
    writeProperties(out, own.properties());
    merge(
        out,
        Descriptors.APPLICATION_PROPERTIES,
        own.applicationProperties(),
        given.applicationProperties(),
        out::string);
    return bytes.writeBytes(message, own.bodyStart(), message.writerIndex() - own.bodyStart());
  }

  private static void keep(ValueWriter out, Value section) {
    if (!section.isNull()) {
      out.copy(section);
    }
  }

  private static void merge(
      ValueWriter out,
      int descriptor,
      Value section,
      Map<String, Object> values,
      Consumer<String> writeKey) {
    if (values.isEmpty()) {
      keep(out, section);
      return;
    }
    int map = out.descriptor(descriptor).beginMap();
    int pairs = values.size();
    List<Value> entries = section.described().entries();
    for (int i = 0; i < entries.size(); i += 2) {
      if (!entries.get(i).isText() || !values.containsKey(entries.get(i).text())) {
        out.copy(entries.get(i)).copy(entries.get(i + 1));
        pairs++;
      }
    }
    values.forEach(
        (name, value) -> {
          writeKey.accept(name);
          write(out, value);
        });
    out.end(map, 2 * pairs);
  }

  private static void write(ValueWriter out, Object value) {
    if (value instanceof Boolean flag) {
      out.bool(flag);
    } else if (value instanceof Long number) {
      out.fixed(EncodingCodes.LONG, number);
    } else if (value instanceof Double real) {
      out.fixed(EncodingCodes.DOUBLE, Double.doubleToLongBits(real));
    } else {
      out.string(value.toString());
    }
  }

  private void writeProperties(ValueWriter out, Value section) {
    if (given.properties().isEmpty()) {
      keep(out, section);
      return;
    }
    Sections.Field[] fields = Sections.Field.values();
    Value[] own = section.fields(fields.length);
    int list = out.descriptor(Descriptors.PROPERTIES).beginList();
    for (int i = 0; i < fields.length; i++) {
      Object value = given.properties().get(fields[i].name().toLowerCase(Locale.ROOT));
      if (value == null) {
        out.copy(own[i]);
        continue;
      }
      switch (fields[i]) {
        case USER_ID -> out.binary(Octets.of(value.toString()));
        case CONTENT_TYPE, CONTENT_ENCODING -> out.symbol(value.toString());
        case ABSOLUTE_EXPIRY_TIME, CREATION_TIME -> out.timestamp((Long) value);
        case GROUP_SEQUENCE -> out.uint(((Long) value).intValue());
        default -> out.string(value.toString());
      }
    }
    out.end(list, fields.length);
  }
}
