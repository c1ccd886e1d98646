package dev.warren.codec.record;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The name under which {@link RecordCodec} writes a record, a record's component or an enum
 * constant. Everything that is stored, or sent to another site, has one, so its Java name is free
 * to change. A tag is part of the format and never changes.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.RECORD_COMPONENT, ElementType.FIELD})
public @interface Tag {
  String value();
}
