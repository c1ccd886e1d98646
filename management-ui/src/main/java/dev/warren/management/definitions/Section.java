package dev.warren.management.definitions;

/** The lists of a definitions file. An entry refers only to those of earlier lists. */
enum Section {
  USERS("users", false),
  VHOSTS("vhosts", false),
  PERMISSIONS("permissions", false),
  TOPIC_PERMISSIONS("topic_permissions", false),
  GLOBAL_PARAMETERS("global_parameters", false),
  PARAMETERS("parameters", true),
  POLICIES("policies", true),
  EXCHANGES("exchanges", true),
  QUEUES("queues", true),
  BINDINGS("bindings", true);

  /** Whether the definitions of a single virtual host have it. */
  final boolean inVhost;

  private final String key;

  Section(String key, boolean inVhost) {
    this.key = key;
    this.inVhost = inVhost;
  }

  /** The list's name in the file. It is also part of the digests that imports have stored. */
  String key() {
    return key;
  }
}
