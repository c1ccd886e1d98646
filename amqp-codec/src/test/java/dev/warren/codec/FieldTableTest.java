package dev.warren.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FieldTableTest {
  private final FieldTable table = FieldTable.builder().put("a", 1).put("b", "two").build();

  @Test
  void equalityIgnoresOrderButNotType() {
    FieldTable reversed = FieldTable.builder().put("b", "two").put("a", 1).build();
    assertThat(reversed).isEqualTo(table).hasSameHashCodeAs(table);
    assertThat(table.with("a", new FieldValue.Int32(1))).isNotEqualTo(table);
  }

  @Test
  void changesMakeCopiesAndKeepOrder() {
    assertThat(table.with("c", FieldValue.of(true)).with("a", FieldValue.of(5)).entries().keySet())
        .containsExactly("a", "b", "c");
    assertThat(table.without("a").entries()).containsOnlyKeys("b");
    assertThat(table.number("a")).isEqualTo(1);
    assertThat(table.size()).isEqualTo(2);
  }

  @Test
  void typedLookupsIgnoreOtherTypes() {
    assertThat(table.text("b")).isEqualTo("two");
    assertThat(table.text("a")).isNull();
    assertThat(table.number("b")).isNull();
    assertThat(table.number("c")).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "62 ff, byte, -1",
    "42 ff, unsignedbyte, 255",
    "73 ffff, short, -1",
    "75 ffff, unsignedshort, 65535",
    "49 ffffffff, signedint, -1",
    "69 ffffffff, unsignedint, 4294967295",
    "6c ffffffffffffffff, long, -1",
    "4c ffffffffffffffff, long, -1"
  })
  void readsEveryIntegerType(String encoded, String typeName, long number) {
    ByteBuf field = Wire.hex("0161" + encoded);
    FieldValue value =
        FieldTable.read(Unpooled.buffer().writeInt(field.readableBytes()).writeBytes(field))
            .get("a");
    assertThat(value.typeName()).isEqualTo(typeName);
    assertThat(value.asLong()).isEqualTo(number);
  }

  @Test
  void theFirstOfTwoFieldsWithOneNameCounts() {
    assertThat(FieldTable.read(Wire.hex("00000008 01616201 01616202")).number("a")).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ffffffff",
        "7fffffff 00",
        "00000007 0161 53 7fffffff",
        "00000007 0161 41 fffffffb",
        "00000002 0161 56",
        "00000008 0161 41 00000001 49 00000000"
      })
  void refusesLengthsThatReachPastTheirContainer(String encoded) {
    Wire.assertRefused(
        () -> FieldTable.read(Wire.hex(encoded)), ReplyCode.FRAME_ERROR, "malformed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nestingStopsAtTheLimit(boolean arrays) {
    FieldTable deepest = nested(FieldTable.MAX_NESTING, arrays);
    assertThat(FieldTable.read(Wire.embedded(Wire.bytes(deepest::write)))).isEqualTo(deepest);

    FieldTable tooDeep = nested(FieldTable.MAX_NESTING + 1, arrays);
    Wire.assertRefused(
        () -> FieldTable.read(Wire.embedded(Wire.bytes(tooDeep::write))),
        ReplyCode.FRAME_ERROR,
        "nested more than 64");
    Wire.assertRefused(
        () ->
            BasicProperties.read(
                Wire.embedded(Wire.bytes(BasicProperties.EMPTY.withHeaders(tooDeep)::write))),
        ReplyCode.FRAME_ERROR,
        "nested more than 64");
  }

  @Test
  void refusesWhatTheWireCannotCarry() {
    assertThatThrownBy(() -> table.with("n".repeat(256), FieldValue.of(1)))
        .hasMessageContaining("at most 255 bytes");
    assertThatThrownBy(() -> new FieldValue.Uint8(256)).hasMessageContaining("8 unsigned bits");
    assertThatThrownBy(() -> new FieldValue.Uint32(-1)).hasMessageContaining("32 unsigned bits");
  }

  private static FieldTable nested(int levels, boolean arrays) {
    FieldValue value = FieldValue.of(1);
    for (int level = 1; level < levels; level++) {
      value =
          arrays
              ? new FieldValue.Array(List.of(value))
              : FieldValue.of(FieldTable.EMPTY.with("k", value));
    }
    return FieldTable.EMPTY.with("k", value);
  }
}
