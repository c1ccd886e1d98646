package dev.warren.management.audit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.concurrent.LogEvents;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Writes an audit entry to the node's log, as the event {@code audit.ACTION}. */
final class AuditLine {
  private AuditLine() {}

  /** SLF4J would turn the entry into text, and the JSON log needs its fields. */
  static void log(ObjectNode entry) {
    Logger.getLogger(LogEvents.PREFIX + "audit." + entry.path("action").asText())
        .log(Level.INFO, "Audit: {0}", entry);
  }
}
