package dev.warren.junit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestInstancePostProcessor;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Ties a broker's life to an annotated class. It keeps to what every JUnit 5 and 6 has. */
final class WarrenExtension
    implements BeforeAllCallback, TestInstancePostProcessor, ParameterResolver {
  @Override
  public void beforeAll(ExtensionContext context) throws IllegalAccessException {
    inject(context.getRequiredTestClass(), null, broker(context));
  }

  @Override
  public void postProcessTestInstance(Object instance, ExtensionContext context)
      throws IllegalAccessException {
    inject(instance.getClass(), instance, broker(context));
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == WarrenBroker.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return broker(context);
  }

  /** Static fields too with an instance, which under {@code PER_CLASS} comes before all else. */
  private static void inject(Class<?> type, @Nullable Object instance, WarrenBroker broker)
      throws IllegalAccessException {
    for (Field field :
        ReflectionSupport.findFields(
            type, each -> each.getType() == WarrenBroker.class, HierarchyTraversalMode.TOP_DOWN)) {
      int modifiers = field.getModifiers();
      if (!Modifier.isFinal(modifiers) && (instance != null || Modifier.isStatic(modifiers))) {
        field.setAccessible(true);
        field.set(instance, broker);
      }
    }
  }

  /** That of the nearest class with the annotation, which is started at the first call. */
  private static WarrenBroker broker(ExtensionContext context) {
    Optional<WithWarren> wanted =
        AnnotationSupport.findAnnotation(context.getElement(), WithWarren.class);
    if (wanted.isEmpty()) {
      return broker(context.getParent().orElseThrow());
    }
    return context
        .getStore(Namespace.create(WarrenExtension.class))
        .getOrComputeIfAbsent(
            context.getUniqueId(),
            unused -> start(wanted.get(), context.getRequiredTestClass()),
            Running.class)
        .process()
        .broker();
  }

  private static Running start(WithWarren wanted, Class<?> testClass) {
    try {
      return new Running(BrokerProcess.start(BrokerFiles.of(wanted, testClass.getClassLoader())));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /** JUnit closes only a {@code CloseableResource} before 5.13, and prefers the other since. */
  @SuppressWarnings("deprecation")
  private record Running(BrokerProcess process)
      implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    @Override
    public void close() throws IOException {
      process.close();
    }
  }
}
