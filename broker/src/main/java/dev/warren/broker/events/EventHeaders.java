package dev.warren.broker.events;

import dev.warren.broker.topology.Parameter;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.routing.ErlangTerm;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.util.NetUtil;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Collects the headers of one event, in the forms that RabbitMQ gives them. What clients supply is
 * cut short, so that no client can make an event too large for its subscribers' frames.
 */
public final class EventHeaders {
  private static final int MAX_TEXT_LENGTH = 1_024;
  private static final int MAX_LIST_ITEMS = 24;
  private static final String INTERNAL_USER = "rmq-internal";

  private final FieldTable.Builder table = FieldTable.builder();
  private final boolean asAnnotations;

  EventHeaders(boolean asAnnotations) {
    this.asAnnotations = asAnnotations;
  }

  /** Null leaves the header out. */
  public EventHeaders put(String name, @Nullable String text) {
    return text == null ? this : put(name, cut(text));
  }

  EventHeaders put(String name, long number) {
    return put(name, FieldValue.of(number));
  }

  EventHeaders put(String name, boolean flag) {
    return put(name, FieldValue.of(flag));
  }

  EventHeaders put(String name, List<String> texts) {
    return put(
        name,
        new FieldValue.Array(texts.stream().limit(MAX_LIST_ITEMS).map(EventHeaders::cut).toList()));
  }

  EventHeaders put(String name, FieldValue value) {
    table.put(asAnnotations ? "x-opt-" + name.replace('_', '-') : name, value);
    return this;
  }

  EventHeaders putAll(FieldTable fields) {
    fields.entries().forEach(this::put);
    return this;
  }

  /** Puts arguments or client properties, which RabbitMQ lists as printed Erlang terms. */
  EventHeaders putTerms(String name, FieldTable fields) {
    return put(name, ErlangTerm.fieldsOf(fields));
  }

  /** Puts an IP address as an Erlang tuple, such as <code>{127,0,0,1}</code>. */
  EventHeaders putAddress(String name, String address) {
    byte[] bytes = NetUtil.createByteArrayFromIpAddressString(address);
    if (bytes == null) {
      return put(name, address);
    }
    ByteBuf in = Unpooled.wrappedBuffer(bytes);
    StringJoiner tuple = new StringJoiner(",", "{", "}");
    while (in.isReadable()) {
      tuple.add(
          Integer.toString(
              bytes.length == Integer.BYTES ? in.readUnsignedByte() : in.readUnsignedShort()));
    }
    return put(name, tuple.toString());
  }

  EventHeaders by(String user) {
    return put("user_who_performed_action", user.equals(Parameter.OPERATOR) ? INTERNAL_USER : user);
  }

  FieldTable table() {
    return table.build();
  }

  private static FieldValue cut(String text) {
    return FieldValue.of(
        text.length() > MAX_TEXT_LENGTH ? text.substring(0, MAX_TEXT_LENGTH) : text);
  }
}
