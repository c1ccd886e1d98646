package dev.warren.federation.link;

import dev.warren.broker.Broker;

/**
 * Identifies a link within a cluster.
 *
 * @param kind such as {@code shovel}, {@code federation}, {@code mesh} or {@code webhook}
 */
public record LinkId(String kind, String vhost, String name) {
  private static final int MAX_NAME_LENGTH = 50;

  /** Returns a name for a queue that belongs to the link. */
  public String queueName(String prefix, String identity) {
    String plain = name.replaceAll("[^\\w.-]", "_");
    return prefix + plain.substring(0, Math.min(plain.length(), MAX_NAME_LENGTH)) + "." + identity;
  }

  public boolean isPausedAt(Broker broker) {
    return LinkRecords.isPaused(broker, this);
  }

  /** Returns the id as one text that no other link has. */
  String key() {
    return kind + "\0" + vhost + "\0" + name;
  }

  @Override
  public String toString() {
    return "%s '%s' in vhost '%s'".formatted(kind, name, vhost).replaceAll("\\p{Cntrl}", " ");
  }
}
