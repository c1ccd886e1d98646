package dev.warren.server;

import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/** Reads a name and password out of a client's SASL response. */
final class Sasl {

  private Sasl() {}

  /** Returns null if the response is malformed. */
  static @Nullable Credentials read(String mechanism, Octets response) {
    return mechanism.equals("AMQPLAIN") ? amqplain(response) : plain(response);
  }

  private static @Nullable Credentials plain(Octets response) {
    String[] fields = response.text().split("\0", -1);
    return fields.length == 3 ? new Credentials(fields[1], fields[2]) : null;
  }

  private static @Nullable Credentials amqplain(Octets response) {
    // The response is a field table without its length.
    ByteBuf encoded = Unpooled.buffer();
    response.writeLong(encoded);
    FieldTable table;
    try {
      table = FieldTable.read(encoded);
    } catch (AmqpException malformed) {
      return null;
    }
    String user = table.text("LOGIN");
    String password = table.text("PASSWORD");
    return user == null || password == null ? null : new Credentials(user, password);
  }
}
