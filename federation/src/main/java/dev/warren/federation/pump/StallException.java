package dev.warren.federation.pump;

import java.io.IOException;

/** A broker is connected and sends heartbeats, but has stopped answering. */
public final class StallException extends IOException {
  private static final long serialVersionUID = 1;

  StallException(String reason) {
    super(reason);
  }
}
