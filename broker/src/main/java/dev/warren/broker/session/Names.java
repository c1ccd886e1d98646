package dev.warren.broker.session;

import java.security.SecureRandom;
import java.util.Base64;

/** Generates random names, and cleans those that clients give to queues and exchanges. */
public final class Names {
  public static final String RESERVED_PREFIX = "amq.";

  private static final SecureRandom RANDOM = new SecureRandom();

  private Names() {}

  public static String random(String prefix) {
    byte[] bytes = new byte[16];
    RANDOM.nextBytes(bytes);
    return prefix + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  /** RabbitMQ drops line breaks from the names of queues and exchanges. */
  public static String clean(String name) {
    return name.replace("\n", "").replace("\r", "");
  }
}
