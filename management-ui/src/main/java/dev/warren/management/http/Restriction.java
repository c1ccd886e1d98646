package dev.warren.management.http;

/** Something that the settings may forbid over HTTP, even to an administrator. */
public enum Restriction {
  OPERATOR_POLICY_CHANGES("Broker settings disallow editing of operator policies."),
  REPLICA_OPERATIONS("Broker settings disallow quorum queue replica operations."),
  ANONYMOUS_API_REFERENCE("Broker settings require a login for the API reference."),
  UPLOADS_WITHOUT_JSON_EXTENSION("Broker settings require a file whose name ends in .json.");

  private final String reason;

  Restriction(String reason) {
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }

  /** Answers 405 if the restriction is in force, as RabbitMQ does. */
  public void check(Request request) {
    if (request.options().restricts(this) && !request.isFromOperator()) {
      throw HttpError.methodNotAllowed(reason);
    }
  }
}
