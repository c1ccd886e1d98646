package dev.warren.broker.access;

import dev.warren.codec.FieldTable;
import dev.warren.codec.record.Tag;
import java.util.List;

/**
 * Someone who may log in.
 *
 * @param limits {@code max-connections} and {@code max-channels}
 */
@Tag("User")
public record User(
    @Tag("name") String name,
    @Tag("password") PasswordHash password,
    @Tag("tags") List<String> tags,
    @Tag("limits") FieldTable limits) {
  public User withLimits(FieldTable changed) {
    return new User(name, password, tags, changed);
  }

  public boolean hasPassword() {
    return !password.base64().isEmpty();
  }

  /** Whether it can log in over HTTP and change other users. */
  public boolean canAdminister() {
    return hasPassword() && tags.contains("administrator") && !tags.contains("viewer");
  }
}
