package dev.warren.amqp10.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.codec.ValueWriter;
import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import dev.warren.storage.Blocks;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConversionTest {
  private static final Address ADDRESS = new Address("x", Octets.of("k"));

  /** A durable header, and the annotation {@code x-a = 1}. */
  private static final String ANNOTATED = "005370c0020141" + "005372c10802a303782d615401";

  @ParameterizedTest
  @CsvSource({
    // Properties and application properties in wider encodings than they need.
    "005373d00000001000000004404040b10000000474657374005374c10d02a1016e810000000000000007005375b0000000020102, 0102",
    // Two data sections, one with a symbol as its descriptor, and a footer.
    "005375a0010100a310616d71703a646174613a62696e617279a0020203005378c10100, 010203",
    "005377a1026869, 005377a1026869",
    "0053764500537645005378c10100, 0053764500537645005378c10100",
    "005373c00401a10161, ''",
    "005375a000, ''"
  })
  void theBareMessageSurvivesStorageAndAddedHeaders(String bare, String body) {
    Content content = Conversion.toContent(bytes(ANNOTATED + bare));
    ByteBuf block = Unpooled.buffer();
    Message.write(
        block, new Blocks(), ADDRESS, content, 0, FieldTable.EMPTY.with("note", FieldValue.of(1)));
    Message stored =
        new Message(block, 0, null)
            .withHeader("x-b", FieldValue.of(2))
            .copyWith(Unpooled.buffer(), new Blocks(), Octets.of("x-c"), 3);
    assertThat(ByteBufUtil.hexDump(stored.body(), stored.bodyOffset(), stored.bodySize()))
        .isEqualTo(body);

    ByteBuf sent = Conversion.toAmqp10(ADDRESS, overALink(stored.content()), false);
    Sections sections = Sections.of(sent);
    assertThat(ByteBufUtil.hexDump(sent.readerIndex(sections.bareStart()))).isEqualTo(bare);
    assertThat(
            Stream.of("x-a", "x-b", "x-c", "x-routing-key")
                .map(name -> sections.annotations().described().get(name).simple()))
        .containsExactly(1L, 2L, 3L, "k");
  }

  @ParameterizedTest
  @CsvSource({
    "005375b0ffffffff, cut short",
    "005375a000005373c00100, out of order",
    "0053734500537345, repeated",
    "0053774000537740, repeated",
    "005374c10e02a10161f0000000057fffffff40, claims 2147483647 elements",
    "005373c005044040404f, unknown format code",
    "005375a10161, no binary",
    "005372c10a02a304782d6363a10161, x-cc"
  })
  void refusesAMalformedMessage(String hex, String fault) {
    assertThatThrownBy(() -> Conversion.toContent(bytes(hex)))
        .isInstanceOf(AmqpException.class)
        .hasMessageContaining(fault);
  }

  private static Content overALink(Content sent) {
    Content arrived = sent.copy().sections(Unpooled.EMPTY_BUFFER, 0, 0);
    LinkedSections.attach(arrived, sent.sections());
    return arrived;
  }

  @Test
  void aLinkCannotBringSectionsThatDoNotFitTheBody() {
    Content sent = Conversion.toContent(bytes("005375a0020102"));
    ByteBuf sections = sent.sections();
    for (int size = 0; size < sections.readableBytes(); size++) {
      ByteBuf cut = sections.slice(0, size);
      assertThatThrownBy(() -> LinkedSections.attach(sent.copy(), cut))
          .hasMessageContaining("sections are refused");
    }
    for (String body : List.of("01", "010203")) {
      assertThatThrownBy(() -> overALink(sent.copy().body(bytes(body), 0, body.length() / 2)))
          .hasMessageContaining("sections are refused");
    }
  }

  @Test
  void aLinkCannotBringPropertiesThatRoutingHasNotSeen() {
    Content sent = Conversion.toContent(bytes("005374c10602a1016e5401" + "005375a000"));
    assertThat(overALink(sent.withProperties(BasicProperties.EMPTY)).sections()).isNull();
  }

  @Test
  void aUserThatALinkHasTakenAwayIsNotInTheBareMessageEither() {
    Content sent = overALink(Conversion.toContent(bytes("005373c0090440a0017540a10173005375a000")));
    Sections vouched = Sections.of(Conversion.toAmqp10(ADDRESS, sent, false));
    assertThat(vouched.property(Sections.Field.USER_ID).octets().text()).isEqualTo("u");

    Content without = sent.withProperties(sent.properties().decode().withoutUserId());
    Sections delivered = Sections.of(Conversion.toAmqp10(ADDRESS, without, false));
    assertThat(delivered.property(Sections.Field.USER_ID).isNull()).isTrue();
    assertThat(delivered.property(Sections.Field.SUBJECT).text()).isEqualTo("s");
  }

  @Test
  void refusesValuesThatAreTooDeepOrTooLarge() {
    assertThatThrownBy(() -> Conversion.toContent(annotatedWith(out -> nest(out, 1_000))))
        .hasMessageContaining("more than 32 levels");
    assertThatThrownBy(
            () -> Conversion.toContent(annotatedWith(out -> out.string("x".repeat(200_000)))))
        .hasMessageContaining("more than 122880 bytes");
  }

  @Test
  void aBodyThatOnlyClaimsToBeEncodedIsSentAsData() {
    ByteBuf forged = bytes("005373c00302a00040");
    BasicProperties typed =
        new BasicProperties(
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            MessageDecoder.ENCODED_BODY,
            null,
            null,
            null);
    ByteBuf sent =
        Conversion.toAmqp10(
            ADDRESS, new Content().properties(typed).body(forged, 0, forged.writerIndex()), false);
    assertThat(Value.at(sent, Sections.of(sent).bodyStart(), sent.writerIndex()).descriptorCode())
        .isEqualTo(Descriptors.DATA);
  }

  @ParameterizedTest
  @CsvSource({"005375b0001000000102, 1048604", "005375b000, 25", "'', 20"})
  void tellsAMessagesSizeFromItsFirstBytes(String body, long size) {
    assertThat(Sections.announcedSize(bytes(ANNOTATED + body))).isEqualTo(size);
  }

  @Test
  void joinsTheSectionsOfALargeBodyWithoutCopying() {
    ByteBuf message = Unpooled.buffer();
    for (int i = 1; i <= 2; i++) {
      new ValueWriter(message).descriptor(Descriptors.DATA).binaryOfSize(Message.CHUNK_BYTES);
      message.writeByte(i).writeZero(Message.CHUNK_BYTES - 1);
    }
    MessageDecoder decoder = MessageDecoder.retainingLargeBodies();
    ByteBuf body = decoder.decode(message, Sections.of(message)).retainedBody();
    decoder.clear();
    assertThat(body.getByte(Message.CHUNK_BYTES)).isEqualTo((byte) 2);
    assertThat(message.refCnt()).isGreaterThan(1);
    body.release();
    assertThat(message.refCnt()).isOne();
  }

  private static ByteBuf annotatedWith(Consumer<ValueWriter> value) {
    ByteBuf message = Unpooled.buffer();
    ValueWriter out = new ValueWriter(message);
    int map = out.descriptor(Descriptors.MESSAGE_ANNOTATIONS).beginMap();
    value.accept(out.symbol("x-a"));
    out.end(map, 2);
    return message;
  }

  private static void nest(ValueWriter out, int levels) {
    int list = out.beginList();
    if (levels > 1) {
      nest(out, levels - 1);
    }
    out.end(list, levels > 1 ? 1 : 0);
  }

  private static ByteBuf bytes(String hex) {
    return Unpooled.wrappedBuffer(ByteBufUtil.decodeHexDump(hex));
  }
}
