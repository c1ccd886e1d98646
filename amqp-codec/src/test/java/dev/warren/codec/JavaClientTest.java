package dev.warren.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.AMQImpl;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.ValueWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

/**
 * Checks the codec against RabbitMQ's Java client, since a round trip hides a mistake made both
 * ways.
 */
@PropertyDefaults(tries = 50, edgeCases = EdgeCasesMode.NONE)
class JavaClientTest {
  private static final int CHANNEL = 40_000;
  private static final Map<String, String> CLIENT_NAMES =
      Map.of("noWait", "nowait", "exchangeType", "type", "heartbeatSeconds", "heartbeat");

  // The client keeps neither the order of a table nor bytes that are not UTF-8.
  private final Arbitrary<Octets> strings = Samples.text().map(Octets::of);
  private final Arbitrary<FieldTable> tables =
      Samples.text().map(text -> FieldTable.builder().put("name", text).build());

  @Provide
  Arbitrary<List<Method>> everyMethod() {
    return Samples.everyMethod(strings, tables)
        .map(all -> all.stream().filter(method -> !(method instanceof LinkMethod)).toList());
  }

  @Provide
  Arbitrary<BasicProperties> properties() {
    return Samples.properties(strings, tables);
  }

  @Property(seed = "1")
  void agreesOnEveryMethod(@ForAll("everyMethod") List<Method> methods) throws Exception {
    for (Method ours : methods) {
      var theirs = AMQImpl.readMethodFrom(stream(Wire.payload(ours)));
      assertThat(ours.type().wireName()).isEqualTo(theirs.protocolMethodName().replace('-', '_'));
      assertSameFields(ours, theirs);
      assertThat(Wire.bytes(out -> Frames.writeMethod(out, CHANNEL, ours)))
          .as("%s", ours)
          .isEqualTo(bytes(theirs.toFrame(CHANNEL)));
    }
  }

  @Property(seed = "2")
  void agreesOnContentHeaders(@ForAll("properties") BasicProperties ours, @ForAll long bodySize)
      throws Exception {
    ByteBuf encoded = Wire.embedded(Wire.bytes(ours::write));
    byte[] frame =
        Wire.bytes(
            out ->
                Frames.writeContentHeader(
                    out,
                    CHANNEL,
                    bodySize,
                    encoded,
                    encoded.readerIndex(),
                    encoded.readableBytes()));
    var theirs =
        (AMQP.BasicProperties)
            AMQImpl.readContentHeaderFrom(
                stream(Arrays.copyOfRange(frame, Frames.PREFIX_SIZE, frame.length)));
    assertSameFields(ours, theirs);
    assertThat(frame).isEqualTo(bytes(theirs.toFrame(CHANNEL, bodySize)));
  }

  @Test
  void agreesOnEveryFieldTypeThatTheClientWrites() throws IOException {
    Map<String, Object> theirs = new LinkedHashMap<>();
    theirs.put("t", true);
    theirs.put("b", (byte) -1);
    theirs.put("s", (short) -2);
    theirs.put("I", -3);
    theirs.put("l", -4L);
    theirs.put("f", 1.5f);
    theirs.put("d", 2.5);
    theirs.put("D", new BigDecimal("-1.25"));
    theirs.put("S", "é");
    theirs.put("x", new byte[] {-1});
    theirs.put("T", Date.from(Instant.ofEpochSecond(77)));
    theirs.put("A", List.of(1, "a"));
    theirs.put("F", Map.of("k", false));
    theirs.put("V", null);
    FieldTable ours =
        FieldTable.builder()
            .put("t", true)
            .put("b", new FieldValue.Int8((byte) -1))
            .put("s", new FieldValue.Int16((short) -2))
            .put("I", new FieldValue.Int32(-3))
            .put("l", -4)
            .put("f", new FieldValue.Float32(1.5f))
            .put("d", new FieldValue.Float64(2.5))
            .put("D", new FieldValue.Decimal(2, -125))
            .put("S", "é")
            .put("x", new FieldValue.Binary(Octets.copyOf(new byte[] {-1})))
            .put("T", new FieldValue.Timestamp(77))
            .put("A", new FieldValue.Array(List.of(new FieldValue.Int32(1), FieldValue.of("a"))))
            .put("F", FieldTable.builder().put("k", false).build())
            .put("V", new FieldValue.None())
            .build();

    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    new ValueWriter(new DataOutputStream(encoded)).writeTable(theirs);
    assertThat(Wire.bytes(ours::write)).isEqualTo(encoded.toByteArray());
    assertThat(FieldTable.read(Unpooled.wrappedBuffer(encoded.toByteArray()))).isEqualTo(ours);
  }

  @Test
  void agreesOnHeartbeatsAndReplyCodes() throws Exception {
    assertThat(Wire.bytes(Frames::writeHeartbeat))
        .isEqualTo(bytes(new Frame(AMQP.FRAME_HEARTBEAT, 0)));
    for (ReplyCode code : ReplyCode.values()) {
      assertThat(code.code()).isEqualTo(AMQP.class.getField(code.name()).getInt(null));
    }
  }

  private static void assertSameFields(Object ours, Object theirs) throws Exception {
    for (RecordComponent component : ours.getClass().getRecordComponents()) {
      String name = CLIENT_NAMES.getOrDefault(component.getName(), component.getName());
      Object value =
          theirs
              .getClass()
              .getMethod("get" + Character.toUpperCase(name.charAt(0)) + name.substring(1))
              .invoke(theirs);
      if (value instanceof Date date) {
        value = date.toInstant().getEpochSecond();
      } else if (value instanceof Integer signed) {
        value = Integer.toUnsignedLong(signed);
      }
      Object expected = component.getAccessor().invoke(ours);
      if (expected instanceof FieldTable table) {
        expected = Map.of("name", table.text("name"));
      }
      assertThat(String.valueOf(value))
          .as("%s of %s", name, ours)
          .isEqualTo(String.valueOf(expected));
    }
  }

  private static DataInputStream stream(byte[] bytes) {
    return new DataInputStream(new ByteBufInputStream(Unpooled.wrappedBuffer(bytes)));
  }

  private static byte[] bytes(Frame frame) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    frame.writeTo(new DataOutputStream(out));
    return out.toByteArray();
  }
}
