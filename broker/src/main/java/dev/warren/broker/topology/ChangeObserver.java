package dev.warren.broker.topology;

/** Follows one commit step by step, on the thread that applies it. */
public interface ChangeObserver {
  ChangeObserver NONE = new ChangeObserver() {};

  default void before(Change change) {}

  default void added(BindingTarget target) {}

  default void removed(BindingTarget target) {}

  default void bound(Binding binding) {}

  default void unbound(Binding binding) {}

  /** The change that {@link #before} named has been applied. */
  default void after() {}

  /** The whole commit has been applied. */
  default void finished() {}
}
