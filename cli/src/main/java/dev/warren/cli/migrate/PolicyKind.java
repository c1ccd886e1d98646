package dev.warren.cli.migrate;

/** A queue obeys one policy of each kind. */
enum PolicyKind {
  POLICY("policies", "policy"),
  OPERATOR_POLICY("operator-policies", "operator_policy");

  /** The API's list of them. */
  final String route;

  /** The field of a queue that names the one that it obeys. */
  final String column;

  PolicyKind(String route, String column) {
    this.route = route;
    this.column = column;
  }
}
