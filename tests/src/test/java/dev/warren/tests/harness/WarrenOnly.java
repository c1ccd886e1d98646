package dev.warren.tests.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Skips a test when {@code -Dbroker.uri} is set: it starts processes, or Warren differs on purpose.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@DisabledIfSystemProperty(named = SharedBroker.URI_PROPERTY, matches = ".+")
@ExtendWith(WarrenProcesses.class)
public @interface WarrenOnly {}
