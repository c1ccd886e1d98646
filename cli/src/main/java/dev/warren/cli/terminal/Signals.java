package dev.warren.cli.terminal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Takes over signals from the JVM. A shutdown hook would not do: it cannot tell a signal from a
 * fatal exit, and it races with the hooks of libraries that the broker still needs while it stops.
 */
public final class Signals {
  private Signals() {}

  /** Runs {@code action} on each of the named signals, such as {@code TERM}. */
  public static void handle(Runnable action, String... names) {
    // By reflection, because javac's warning about sun.misc.Signal cannot be suppressed.
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      Object handler =
          MethodHandleProxies.asInterfaceInstance(
              handlerType, MethodHandles.dropArguments(run, 0, signal));
      for (String name : names) {
        signal
            .getMethod("handle", signal, handlerType)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this JVM does not let Warren handle signals", e);
    }
  }
}
