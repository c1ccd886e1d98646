package dev.warren.broker.topology;

/** Something that works unless the node's settings turn it off. */
public enum Feature {
  CLASSIC_QUEUES("queue_types.classic.enabled"),
  QUORUM_QUEUES("queue_types.quorum.enabled"),
  STREAMS("queue_types.stream.enabled"),
  LOCAL_RANDOM_EXCHANGES("exchange_types.local_random.enabled"),
  /** Queues that are neither durable nor exclusive. */
  TRANSIENT_QUEUES("deprecated_features.permit.transient_nonexcl_queues"),
  MASTER_LOCATOR("deprecated_features.permit.queue_master_locator"),
  /** A prefetch that a channel's consumers share. */
  GLOBAL_QOS("deprecated_features.permit.global_qos");

  private final String setting;

  Feature(String setting) {
    this.setting = setting;
  }

  /** The key that turns it off with {@code false}. */
  public String setting() {
    return setting;
  }
}
