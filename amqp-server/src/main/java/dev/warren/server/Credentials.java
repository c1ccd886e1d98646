package dev.warren.server;

/** A user's name and password. */
public record Credentials(String user, String password) {
  /** Leaves out the password. */
  @Override
  public String toString() {
    return user;
  }
}
