package dev.warren.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;

@PropertyDefaults(tries = 300, edgeCases = EdgeCasesMode.NONE)
class RoundTripTest {
  @Provide
  Arbitrary<List<Method>> everyMethod() {
    return Samples.everyMethod(Samples.octets(), Samples.tables());
  }

  @Provide
  Arbitrary<FieldTable> tables() {
    return Samples.tables();
  }

  @Provide
  Arbitrary<BasicProperties> properties() {
    return Samples.properties(Samples.octets(), Samples.tables());
  }

  @Property(seed = "1", tries = 100)
  void methodsSurvive(@ForAll("everyMethod") List<Method> methods) {
    assertThat(methods).extracting(Method::type).containsExactlyInAnyOrder(MethodType.values());
    for (Method method : methods) {
      assertThat(Method.read(Wire.embedded(Wire.payload(method)))).isEqualTo(method);
    }
  }

  @Property(seed = "2")
  void tablesKeepTheirValuesTypesAndOrder(@ForAll("tables") FieldTable table) {
    byte[] encoded = Wire.bytes(table::write);
    ByteBuf in = Wire.embedded(encoded);
    FieldTable decoded = FieldTable.read(in);
    assertThat(decoded).isEqualTo(table).hasSameHashCodeAs(table);
    assertThat(in.isReadable()).isFalse();
    assertThat(Wire.bytes(decoded::write)).isEqualTo(encoded);
  }

  @Property(seed = "3")
  void propertiesSurvive(@ForAll("properties") BasicProperties properties) {
    assertThat(BasicProperties.read(Wire.embedded(Wire.bytes(properties::write))))
        .isEqualTo(properties);
  }

  @Property(seed = "4")
  void aReusedViewShowsOnlyTheLatestProperties(
      @ForAll("properties") BasicProperties earlier,
      @ForAll("properties") BasicProperties properties) {
    PropertiesView view = new PropertiesView();
    for (BasicProperties each : List.of(earlier, properties)) {
      ByteBuf buf = Wire.embedded(Wire.bytes(each::write));
      view.wrap(buf, buf.readerIndex(), buf.readableBytes());
    }
    assertThat(view.persistent()).isEqualTo(Integer.valueOf(2).equals(properties.deliveryMode()));
    assertThat(view.priority())
        .isEqualTo(properties.priority() == null ? 0 : properties.priority());
    assertThat(view.expiration()).isEqualTo(text(properties.expiration()));
    assertThat(view.userId()).isEqualTo(text(properties.userId()));
    assertThat(view.replyTo()).isEqualTo(text(properties.replyTo()));
    assertThat(view.messageId()).isEqualTo(text(properties.messageId()));
    assertThat(view.hasHeaders()).isEqualTo(properties.headers() != null);
    assertThat(view.headers())
        .isEqualTo(view.hasHeaders() ? properties.headers() : FieldTable.EMPTY);
    view.headers().forEach((name, value) -> assertThat(view.header(name)).isEqualTo(value));
    assertThat(view.header("absent")).isNull();
  }

  @Property(seed = "5")
  void damagedTablesAreDecodedOrRefused(@ForAll("tables") FieldTable table, @ForAll Random random) {
    assertDamageIsHandled(Wire.bytes(table::write), FieldTable::read, random);
  }

  @Property(seed = "6")
  void damagedPropertiesAreDecodedOrRefused(
      @ForAll("properties") BasicProperties properties, @ForAll Random random) {
    assertDamageIsHandled(Wire.bytes(properties::write), BasicProperties::read, random);
  }

  @Property(seed = "7", tries = 30)
  void damagedMethodsAreDecodedOrRefused(
      @ForAll("everyMethod") List<Method> methods, @ForAll Random random) {
    methods.forEach(method -> assertDamageIsHandled(Wire.payload(method), Method::read, random));
  }

  /** The buffers end where the input does, so reading too far throws and fails the test. */
  private static void assertDamageIsHandled(
      byte[] valid, Consumer<ByteBuf> decoder, Random random) {
    for (int round = 0; round < 20; round++) {
      ByteBuf cut = Unpooled.wrappedBuffer(Arrays.copyOf(valid, random.nextInt(valid.length)));
      assertThatThrownBy(() -> decoder.accept(cut)).isInstanceOf(AmqpException.class);

      byte[] garbled = valid.clone();
      for (int flips = 1 + random.nextInt(3); flips > 0; flips--) {
        garbled[random.nextInt(garbled.length)] =
            (byte)
                (random.nextBoolean() ? random.nextInt() : "FASx\0\377".charAt(random.nextInt(6)));
      }
      try {
        decoder.accept(Unpooled.wrappedBuffer(garbled));
      } catch (AmqpException e) {
        assertThat(e.code().closesConnection()).isTrue();
      }
    }
  }

  private static String text(Octets octets) {
    return octets == null ? null : octets.text();
  }
}
