package dev.warren.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a new, empty broker on free loopback ports for as long as the tests of this class take.
 * Every parameter and field of the type {@link WarrenBroker} is given it. Nested classes share it,
 * unless they have this annotation too.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ExtendWith(WarrenExtension.class)
public @interface WithWarren {
  /** Lines of a settings file, such as {@code "max_message_size = 1MiB"}. */
  String[] settings() default {};

  /**
   * RabbitMQ's JSON of queues, exchanges, users and the rest: a resource named from the root of the
   * class path, or else a file. The user {@code guest} and the virtual host {@code /} are added.
   */
  String definitions() default "";
}
