package dev.warren.broker.port;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.broker.topology.Change;
import dev.warren.codec.FieldTable;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

public class RecordCodecTest {
  public record Everything(
      String text,
      int small,
      long large,
      boolean flag,
      Outcome constant,
      List<Long> numbers,
      FieldTable table,
      Everything inner) {}

  private static final Everything BLANK =
      new Everything(null, 0, 0, false, null, List.of(), FieldTable.EMPTY, null);

  @Property(seed = "1", tries = 200)
  void aRecordIsReadAsItWasWritten(
      @ForAll String text,
      @ForAll int small,
      @ForAll long large,
      @ForAll boolean flag,
      @ForAll Outcome constant,
      @ForAll List<Long> numbers) {
    FieldTable table = FieldTable.builder().put("text", text).build();
    assertRoundTrip(new Everything(text, small, large, flag, constant, numbers, table, BLANK));
  }

  @Test
  void aTableMayBeNestedAsDeepAsOnTheWire() {
    FieldTable table = FieldTable.EMPTY;
    for (int depth = 1; depth < FieldTable.MAX_NESTING; depth++) {
      table = FieldTable.builder().put("in", table).build();
    }
    assertRoundTrip(new Everything("", 0, 0, false, null, List.of(), table, null));
  }

  @Test
  void absentComponentsAreEmptyAndUnknownOnesArePassedOver() {
    ByteBuf stored = stored(FieldTable.builder().put("@", "Everything").put("later", 1));
    assertThat(RecordCodec.read(stored, Everything.class)).isEqualTo(BLANK);
  }

  @Test
  void anUnknownKindIsRefusedByName() {
    ByteBuf stored = stored(FieldTable.builder().put("@", "AddTeapot"));
    assertThatThrownBy(() -> RecordCodec.read(stored, Change.class))
        .hasMessage("unknown kind of Change: AddTeapot");
  }

  private static void assertRoundTrip(Everything value) {
    ByteBuf bytes = Unpooled.buffer();
    RecordCodec.write(bytes, value);
    assertThat(RecordCodec.read(bytes, Everything.class)).isEqualTo(value);
  }

  private static ByteBuf stored(FieldTable.Builder table) {
    ByteBuf bytes = Unpooled.buffer();
    table.build().write(bytes);
    return bytes;
  }
}
