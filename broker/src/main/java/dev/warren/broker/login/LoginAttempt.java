package dev.warren.broker.login;

import org.jspecify.annotations.Nullable;

/**
 * What a client presents to log in.
 *
 * @param name empty if the password is a token that names its own user
 * @param password null if a certificate has proved the name
 * @param address the client's, or empty for a link of this broker
 */
public record LoginAttempt(String name, @Nullable String password, String address) {
  /** Leaves out the password. */
  @Override
  public String toString() {
    return name + " at " + address;
  }
}
