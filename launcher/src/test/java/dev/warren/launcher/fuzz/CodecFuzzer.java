package dev.warren.launcher.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Method;
import dev.warren.codec.Octets;
import dev.warren.codec.PropertiesView;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** Reads the input as a method, a table and properties. Each is refused, or written back whole. */
public final class CodecFuzzer {
  private static final String HEADER = "x-stream-offset";

  private CodecFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    read(input, Method::read).ifPresent(CodecFuzzer::checkMethod);
    read(input, FieldTable::read).ifPresent(CodecFuzzer::checkTable);
    read(input, in -> new PropertiesView().wrap(in, in.readerIndex(), in.readableBytes()))
        .ifPresent(CodecFuzzer::checkProperties);
  }

  /** Other bytes come first, as in a socket's buffer. None follow, so an overrun throws. */
  private static <T> Optional<T> read(byte[] input, Function<ByteBuf, T> reader) {
    ByteBuf in = Unpooled.buffer(3 + input.length).writeMedium(-1).writeBytes(input).skipBytes(3);
    try {
      return Optional.of(reader.apply(in));
    } catch (AmqpException refusal) {
      assertThat(refusal.replyText().getBytes(StandardCharsets.UTF_8).length)
          .isLessThanOrEqualTo(Octets.MAX_SHORT_LENGTH);
      return Optional.empty();
    }
  }

  private static void checkMethod(Method method) {
    ByteBuf out = Unpooled.buffer().writeInt(method.type().id());
    method.writeArguments(out);
    assertThat(Method.read(out)).isEqualTo(method);
  }

  private static void checkTable(FieldTable table) {
    ByteBuf out = Unpooled.buffer();
    table.write(out);
    assertThat(FieldTable.read(out)).isEqualTo(table);
  }

  private static void checkProperties(PropertiesView view) {
    BasicProperties decoded = view.decode();
    ByteBuf out = Unpooled.buffer();
    decoded.write(out);
    assertThat(BasicProperties.read(out)).isEqualTo(decoded);

    assertThat(view.priority()).isEqualTo(Objects.requireNonNullElse(decoded.priority(), 0));
    assertThat(view.persistent()).isEqualTo(Objects.equals(decoded.deliveryMode(), 2));
    FieldTable headers = view.headers();
    headers.forEach((name, value) -> assertThat(view.header(name)).isEqualTo(value));
    assertThat(view.header(HEADER)).isEqualTo(headers.get(HEADER));

    view.writeWith(out.clear(), Octets.of(HEADER), 7);
    assertThat(BasicProperties.read(out))
        .isEqualTo(decoded.withHeaders(headers.with(HEADER, new FieldValue.Int64(7))));
  }
}
