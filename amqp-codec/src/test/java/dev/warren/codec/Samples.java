package dev.warren.codec;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Arbitrary values of the codec's types. */
final class Samples {
  private Samples() {}

  static Arbitrary<Octets> octets() {
    return Arbitraries.bytes().array(byte[].class).ofMaxSize(255).map(Octets::copyOf);
  }

  static Arbitrary<String> text() {
    return Arbitraries.strings().withChars("ab.-é☃").ofMaxLength(85);
  }

  static Arbitrary<FieldTable> tables() {
    return tables(2);
  }

  static Arbitrary<BasicProperties> properties(
      Arbitrary<Octets> strings, Arbitrary<FieldTable> tables) {
    Map<Class<?>, Arbitrary<?>> byType =
        Map.of(
            Octets.class,
            strings,
            FieldTable.class,
            tables,
            Integer.class,
            Arbitraries.integers().between(0, 255),
            Long.class,
            Arbitraries.longs().between(0, 1L << 40));
    return records(
        BasicProperties.class, component -> byType.get(component.getType()).injectNull(0.5));
  }

  /** One of every method. */
  static Arbitrary<List<Method>> everyMethod(
      Arbitrary<Octets> strings, Arbitrary<FieldTable> tables) {
    Map<Class<?>, Arbitrary<?>> byType =
        Map.of(
            Octets.class,
            strings,
            FieldTable.class,
            tables,
            String.class,
            text(),
            boolean.class,
            Arbitraries.of(true, false),
            int.class,
            Arbitraries.integers().between(0, 0xFFFF),
            long.class,
            Arbitraries.longs().between(0, 0xFFFF_FFFFL));
    Function<RecordComponent, Arbitrary<?>> argument =
        component ->
            switch (component.getName()) {
              case "versionMajor", "versionMinor" -> Arbitraries.integers().between(0, 255);
              case "deliveryTag" -> Arbitraries.longs();
              default -> byType.get(component.getType());
            };
    List<Arbitrary<Method>> methods =
        Stream.of(Method.class.getPermittedSubclasses())
            .flatMap(group -> Stream.of(group.getPermittedSubclasses()))
            .map(type -> records(type, argument).map(Method.class::cast))
            .toList();
    return Combinators.combine(methods).as(List::copyOf);
  }

  private static Arbitrary<FieldTable> tables(int depth) {
    return Arbitraries.maps(octets(), values(depth)).ofMaxSize(4).map(FieldTable::new);
  }

  private static Arbitrary<FieldValue> values(int depth) {
    List<Arbitrary<? extends FieldValue>> kinds =
        new ArrayList<>(
            List.of(
                Arbitraries.of(true, false).map(FieldValue.Bool::new),
                Arbitraries.bytes().map(FieldValue.Int8::new),
                Arbitraries.integers().between(0, 0xFF).map(FieldValue.Uint8::new),
                Arbitraries.shorts().map(FieldValue.Int16::new),
                Arbitraries.integers().between(0, 0xFFFF).map(FieldValue.Uint16::new),
                Arbitraries.integers().map(FieldValue.Int32::new),
                Arbitraries.longs().between(0, 0xFFFF_FFFFL).map(FieldValue.Uint32::new),
                Arbitraries.longs().map(FieldValue.Int64::new),
                Arbitraries.integers()
                    .map(bits -> new FieldValue.Float32(Float.intBitsToFloat(bits))),
                Arbitraries.longs()
                    .map(bits -> new FieldValue.Float64(Double.longBitsToDouble(bits))),
                Combinators.combine(Arbitraries.integers().between(0, 255), Arbitraries.integers())
                    .as(FieldValue.Decimal::new),
                octets().map(FieldValue.LongString::new),
                octets().map(FieldValue.Binary::new),
                Arbitraries.longs().map(FieldValue.Timestamp::new),
                Arbitraries.just(new FieldValue.None())));
    if (depth > 0) {
      kinds.add(values(depth - 1).list().ofMaxSize(4).map(FieldValue.Array::new));
      kinds.add(tables(depth - 1).map(FieldValue.Table::new));
    }
    return Arbitraries.oneOf(kinds);
  }

  private static <R> Arbitrary<R> records(
      Class<R> type, Function<RecordComponent, Arbitrary<?>> component) {
    List<Arbitrary<Object>> components =
        Stream.of(type.getRecordComponents())
            .map(each -> component.apply(each).asGeneric())
            .toList();
    return components.isEmpty()
        ? Arbitraries.just(construct(type, List.of()))
        : Combinators.combine(components).as(values -> construct(type, values));
  }

  private static <R> R construct(Class<R> type, List<Object> values) {
    try {
      Class<?>[] canonical =
          Arrays.stream(type.getRecordComponents())
              .map(RecordComponent::getType)
              .toArray(Class<?>[]::new);
      return type.cast(type.getConstructor(canonical).newInstance(values.toArray()));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(type.getName(), e);
    }
  }
}
