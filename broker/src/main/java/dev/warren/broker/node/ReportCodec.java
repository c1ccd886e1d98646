package dev.warren.broker.node;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.warren.codec.FieldTable;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Encodes the monitoring requests and reports that nodes exchange as JSON. A later version may add
 * fields.
 */
public final class ReportCodec {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .registerModule(
              new SimpleModule()
                  .addSerializer(FieldTable.class, new TableWriter())
                  .addDeserializer(FieldTable.class, new TableReader()));

  private ReportCodec() {}

  public static byte[] pack(Object value) {
    try {
      return JSON.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T> T unpack(byte[] bytes, Class<T> type) {
    try {
      return JSON.readValue(bytes, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class TableWriter extends JsonSerializer<FieldTable> {
    @Override
    public void serialize(FieldTable table, JsonGenerator out, SerializerProvider unused)
        throws IOException {
      ByteBuf bytes = Unpooled.buffer();
      table.write(bytes);
      out.writeBinary(ByteBufUtil.getBytes(bytes));
    }
  }

  private static final class TableReader extends JsonDeserializer<FieldTable> {
    @Override
    public FieldTable deserialize(JsonParser in, DeserializationContext unused) throws IOException {
      return FieldTable.read(Unpooled.wrappedBuffer(in.getBinaryValue()));
    }
  }
}
