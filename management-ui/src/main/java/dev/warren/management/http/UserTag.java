package dev.warren.management.http;

import java.util.List;
import java.util.Set;

/** The management tag that a route requires, and the user tags that satisfy it. */
public enum UserTag {
  /** Needs no login. */
  ANYONE(""),
  /** Needs a login, with any tags or none. */
  NONE(""),
  MANAGEMENT(
      "Not management user", "management", "policymaker", "monitoring", "administrator", "viewer"),
  POLICYMAKER("User not authorised to access object", "policymaker", "administrator"),
  MONITORING("Not monitor user", "monitoring", "administrator", "viewer"),
  /** Whoever has it changes nothing, whatever its other tags and its permissions. */
  VIEWER("", "viewer"),
  ADMINISTRATOR("Not administrator user", "administrator");

  final String refusal;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
  private final Set<String> metBy;

  UserTag(String refusal, String... metBy) {
    this.refusal = refusal;
    this.metBy = Set.of(metBy);
  }

  boolean isMetBy(List<String> tags) {
    return metBy.isEmpty() || tags.stream().anyMatch(metBy::contains);
  }
}
