package dev.warren.management.definitions;

/** Thrown for an entry that RabbitMQ would pass over too. It is named, and the import goes on. */
final class PassedOver extends RuntimeException {
  private static final long serialVersionUID = 1;

  PassedOver(String reason) {
    super(reason, null, false, false);
  }
}
