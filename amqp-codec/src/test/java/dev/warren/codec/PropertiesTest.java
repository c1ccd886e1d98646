package dev.warren.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PropertiesTest {
  @ParameterizedTest
  @CsvSource({
    "00, flags are missing",
    "0000 78, bytes follow",
    "0001 0000, bytes follow",
    "8000 0561, cut short",
    "1000, cut short",
    "2000 00000003 01615a, not a field table"
  })
  void refusesMalformedProperties(String encoded, String detail) {
    Wire.assertRefused(
        () -> BasicProperties.read(Wire.hex(encoded)), ReplyCode.INTERNAL_ERROR, detail);
  }

  @Test
  void ignoresTheTwoSpareFlags() {
    assertThat(BasicProperties.read(Wire.hex("0003"))).isEqualTo(BasicProperties.EMPTY);
  }

  @Test
  void aRewriteKeepsBinaryIdsAndHeaderNames() {
    BasicProperties read = BasicProperties.read(Wire.hex("2500 00000003 01ff56 02c328 0135"));
    BasicProperties rewritten =
        read.withExpiration(null)
            .withReplyTo("r")
            .withHeaders(read.headers().with("a", FieldValue.of(true)));
    assertThat(Wire.bytes(rewritten::write))
        .isEqualTo(ByteBufUtil.getBytes(Wire.hex("2600 00000007 01ff56 01617401 02c328 0172")));
  }

  @Test
  void findsHeadersAtTheTopLevelOnly() {
    FieldTable headers =
        FieldTable.builder()
            .put("outer", FieldTable.builder().put("inner", 1).build())
            .put("ab", 2)
            .put("é", 3)
            .put("", 4)
            .build();
    byte[] encoded = Wire.bytes(BasicProperties.EMPTY.withHeaders(headers)::write);
    PropertiesView view =
        new PropertiesView().wrap(Unpooled.wrappedBuffer(encoded), 0, encoded.length);
    headers.entries().forEach((name, value) -> assertThat(view.header(name)).isEqualTo(value));
    assertThat(Stream.of("inner", "a", "ac", "è").map(view::header)).containsOnlyNulls();
  }

  @Test
  void onlyDeliveryModeTwoIsPersistent() {
    PropertiesView view = new PropertiesView();
    assertThat(
            Stream.of("01", "02", "03")
                .map(mode -> view.wrap(Wire.hex("1000" + mode), 0, 3).persistent()))
        .containsExactly(false, true, false);
  }
}
