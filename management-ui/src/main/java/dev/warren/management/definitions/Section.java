package dev.warren.management.definitions;

import java.util.Locale;

/** The lists of a definitions file. An entry refers only to those of earlier lists. */
enum Section {
  USERS(false),
  VHOSTS(false),
  PERMISSIONS(false),
  TOPIC_PERMISSIONS(false),
  GLOBAL_PARAMETERS(false),
  PARAMETERS(true),
  POLICIES(true),
  EXCHANGES(true),
  QUEUES(true),
  BINDINGS(true);

  /** Whether the definitions of a single virtual host have it. */
  final boolean inVhost;

  Section(boolean inVhost) {
    this.inVhost = inVhost;
  }

  String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
