package dev.warren.codec.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.codec.FieldTable;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RecordCodecTest {
  record Everything(
      String text,
      int small,
      long large,
      boolean flag,
      Thread.State constant,
      List<Long> numbers,
      FieldTable table,
      Everything inner) {}

  sealed interface Shape {}

  @Tag("Ring")
  record Circle(@Tag("r") int radius, @Tag("fill") Colour colour) implements Shape {}

  enum Colour {
    @Tag("ROUGE")
    RED
  }

  private static final Everything BLANK =
      new Everything(null, 0, 0, false, null, List.of(), FieldTable.EMPTY, null);

  @Property(seed = "1", tries = 200)
  void aRecordIsReadAsItWasWritten(
      @ForAll String text,
      @ForAll int small,
      @ForAll long large,
      @ForAll boolean flag,
      @ForAll Thread.State constant,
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
    assertThatThrownBy(() -> RecordCodec.read(stored, Shape.class))
        .hasMessage("unknown kind of Shape: AddTeapot");
  }

  @Test
  void tagsStandForJavaNames() {
    ByteBuf stored =
        stored(FieldTable.builder().put("@", "Ring").put("r", 2L).put("fill", "ROUGE"));
    Circle circle = new Circle(2, Colour.RED);

    assertThat(RecordCodec.toBytes(circle)).isEqualTo(ByteBufUtil.getBytes(stored));
    assertThat(RecordCodec.read(stored, Shape.class)).isEqualTo(circle);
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
