package dev.warren.broker.login;

/** Says why a backend does not let someone in. That is for the log, and never for the client. */
public final class LoginRefused extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Whether the broker's own users were searched for the name, and no password was hashed. */
  final boolean skippedHashing;

  public LoginRefused(String reason) {
    this(reason, false);
  }

  LoginRefused(String reason, boolean skippedHashing) {
    super(reason, null, false, false);
    this.skippedHashing = skippedHashing;
  }
}
