package dev.warren.cluster.net;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each warning once, since a peer that is turned away tries again and again. */
final class WarnOnce {
  private static final Logger LOG = LoggerFactory.getLogger(WarnOnce.class);
  private static final int MAX_WARNINGS = 1_000;

  private final Set<String> given = ConcurrentHashMap.newKeySet();

  void once(String warning) {
    if (given.size() < MAX_WARNINGS && given.add(warning)) {
      LOG.warn("{}", warning);
    }
  }
}
