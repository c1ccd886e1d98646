package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * A queue at the old broker.
 *
 * @param row its entry in the API's list, whose counts may be some seconds old
 * @param consumed whether it has a consumer there, other than the migration's
 */
record OldQueue(JsonNode row, boolean consumed) {
  Name name() {
    return Name.of(row);
  }

  String type() {
    return row.path("type").asText("classic");
  }

  boolean isStream() {
    return type().equals("stream");
  }

  /** It is not while it is new, nor if RabbitMQ's statistics are off. */
  boolean isCounted() {
    return row.path("messages").isNumber();
  }

  long messages() {
    return row.path("messages").asLong();
  }

  /** Returns an argument, or else the policy key of the same meaning, or a missing node. */
  JsonNode setting(String policyKey) {
    JsonNode argument = argument(policyKey);
    return argument.isMissingNode()
        ? row.path("effective_policy_definition").path(policyKey)
        : argument;
  }

  JsonNode argument(String policyKey) {
    return row.path("arguments").path("x-" + policyKey);
  }

  /** Whether it has a dead-letter exchange, other than one that the move has given it. */
  boolean deadLetters() {
    return has("dead-letter-exchange")
        && !setting("dead-letter-routing-key").asText().equals(DeliveryLimits.DEAD_LETTERS);
  }

  boolean has(String policyKey) {
    return !setting(policyKey).isMissingNode();
  }

  boolean isExclusive() {
    return row.path("exclusive").asBoolean();
  }

  /** Whether it ends with its client, which then declares it again at the new broker. */
  boolean belongsToClient() {
    return isExclusive() || (consumed && row.path("auto_delete").asBoolean());
  }

  /** Whether the broker or one of its links has made it, so that no import can. */
  boolean isInternal() {
    return name().name().startsWith("amq.") || has("internal-purpose");
  }

  @Override
  public String toString() {
    return name().toString();
  }
}
