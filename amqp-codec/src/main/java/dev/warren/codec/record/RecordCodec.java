package dev.warren.codec.record;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes records as AMQP field tables. Records, components and enum constants go by their {@link
 * Tag}, or by their Java name if they have none. A later version can add components, because one
 * that is absent reads as null, zero or empty.
 */
public final class RecordCodec {
  private static final String KIND = "@";

  private record Component(String tag, RecordComponent declared) {}

  private record Shape(String tag, List<Component> components, Constructor<?> constructor) {}

  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          List<RecordComponent> declared = List.of(type.getRecordComponents());
          try {
            Constructor<?> constructor =
                type.getDeclaredConstructor(
                    declared.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
            // A record need not be public only to be written.
            constructor.setAccessible(true);
            declared.forEach(each -> each.getAccessor().setAccessible(true));
            return new Shape(
                tagOf(type, type.getSimpleName()),
                declared.stream()
                    .map(each -> new Component(tagOf(each, each.getName()), each))
                    .toList(),
                constructor);
          } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(type + " has no canonical constructor", e);
          }
        }
      };

  /** The records that a type stands for, by tag. */
  private static final ClassValue<Map<String, Class<?>>> KINDS =
      new ClassValue<>() {
        @Override
        protected Map<String, Class<?>> computeValue(Class<?> type) {
          if (type.isRecord()) {
            return Map.of(tagOf(type, type.getSimpleName()), type);
          }
          Map<String, Class<?>> kinds = new HashMap<>();
          Arrays.stream(type.getPermittedSubclasses()).forEach(kind -> kinds.putAll(get(kind)));
          return kinds;
        }
      };

  /** The tags of an enum's constants, in their order. */
  private static final ClassValue<List<String>> CONSTANTS =
      new ClassValue<>() {
        @Override
        protected List<String> computeValue(Class<?> type) {
          Map<String, String> tags = new HashMap<>();
          for (Field field : type.getFields()) {
            tags.put(field.getName(), tagOf(field, field.getName()));
          }
          return Arrays.stream(type.getEnumConstants())
              .map(constant -> Objects.requireNonNull(tags.get(((Enum<?>) constant).name())))
              .toList();
        }
      };

  private RecordCodec() {}

  private static String tagOf(AnnotatedElement element, String javaName) {
    Tag tag = element.getAnnotation(Tag.class);
    return tag == null ? javaName : tag.value();
  }

  public static void write(ByteBuf out, Object record) {
    table(record).write(out);
  }

  /** Reads a record of this class, or of one that this sealed interface permits. */
  public static <T> T read(ByteBuf in, Class<T> type) {
    return type.cast(instance(FieldTable.read(in), type));
  }

  public static byte[] toBytes(Object record) {
    ByteBuf out = Unpooled.buffer();
    write(out, record);
    return ByteBufUtil.getBytes(out);
  }

  public static <T> T fromBytes(byte[] bytes, Class<T> type) {
    return read(Unpooled.wrappedBuffer(bytes), type);
  }

  private static FieldTable table(Object record) {
    Shape shape = SHAPES.get(record.getClass());
    FieldTable.Builder table = FieldTable.builder().put(KIND, shape.tag);
    for (Component component : shape.components) {
      try {
        Object value = component.declared.getAccessor().invoke(record);
        if (value != null) {
          table.put(component.tag, encode(value));
        }
      } catch (ReflectiveOperationException e) {
        throw new IllegalArgumentException("cannot write " + component.declared, e);
      }
    }
    return table.build();
  }

  private static FieldValue encode(Object value) {
    if (value instanceof String text) {
      return FieldValue.of(text);
    } else if (value instanceof Number number) {
      return FieldValue.of(number.longValue());
    } else if (value instanceof Boolean flag) {
      return FieldValue.of(flag);
    } else if (value instanceof Enum<?> constant) {
      return FieldValue.of(CONSTANTS.get(constant.getDeclaringClass()).get(constant.ordinal()));
    } else if (value instanceof List<?> list) {
      return new FieldValue.Array(list.stream().map(RecordCodec::encode).toList());
    } else if (value instanceof Octets bytes) {
      return new FieldValue.Binary(bytes);
    } else if (value instanceof long[] numbers) {
      return new FieldValue.Array(Arrays.stream(numbers).mapToObj(FieldValue::of).toList());
    } else if (value instanceof FieldTable table) {
      // As bytes: a user's table may already be nested as deep as a table can be.
      ByteBuf bytes = Unpooled.buffer();
      table.write(bytes);
      return new FieldValue.Binary(Octets.copyOf(bytes, 0, bytes.writerIndex()));
    }
    return FieldValue.of(table(value));
  }

  private static Object instance(FieldTable table, Class<?> type) {
    Class<?> kind = KINDS.get(type).get(table.text(KIND));
    if (kind == null) {
      throw new IllegalArgumentException(
          "unknown kind of " + type.getSimpleName() + ": " + table.text(KIND));
    }
    Shape shape = SHAPES.get(kind);
    @Nullable Object[] arguments = new Object[shape.components.size()];
    for (int i = 0; i < arguments.length; i++) {
      Component component = shape.components.get(i);
      FieldValue value = table.get(component.tag);
      arguments[i] =
          value == null
              ? absent(component.declared.getType())
              : decode(value, component.declared.getGenericType());
    }
    try {
      return shape.constructor.newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("cannot read a " + kind.getSimpleName(), e);
    }
  }

  private static @Nullable Object absent(Class<?> type) {
    if (type == boolean.class) {
      return false;
    } else if (type.isPrimitive()) {
      return 0;
    } else if (type == FieldTable.class) {
      return FieldTable.EMPTY;
    }
    return type == List.class ? List.of() : null;
  }

  private static Object decode(FieldValue value, Type generic) {
    if (generic instanceof ParameterizedType list) {
      Type element = list.getActualTypeArguments()[0];
      return ((FieldValue.Array) value).values().stream().map(v -> decode(v, element)).toList();
    }
    Class<?> type = (Class<?>) generic;
    if (value instanceof FieldValue.Array numbers) {
      return numbers.values().stream().mapToLong(n -> Objects.requireNonNull(n.asLong())).toArray();
    } else if (value instanceof FieldValue.Table table) {
      return instance(table.value(), type);
    } else if (value instanceof FieldValue.Binary bytes) {
      return type == Octets.class
          ? bytes.value()
          : FieldTable.read(Unpooled.wrappedBuffer(bytes.value().toByteArray()));
    } else if (value instanceof FieldValue.Bool flag) {
      return flag.value();
    } else if (value instanceof FieldValue.Int64 number) {
      if (type == int.class || type == Integer.class) {
        return Math.toIntExact(number.value());
      }
      return number.value();
    }
    String text = Objects.requireNonNull(value.asText());
    if (!type.isEnum()) {
      return text;
    }
    int ordinal = CONSTANTS.get(type).indexOf(text);
    if (ordinal < 0) {
      throw new IllegalArgumentException("unknown " + type + ": " + text);
    }
    return type.getEnumConstants()[ordinal];
  }
}
