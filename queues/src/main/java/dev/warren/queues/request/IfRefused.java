package dev.warren.queues.request;

/** What a shard does with a message that its queue refuses. */
public enum IfRefused {
  /** Its sender is told, and the message is not kept. */
  TELL,
  /** It has no publisher to tell, so it goes to the parked queue. */
  PARK,
  /**
   * Its sender has reserved capacity, so the queue takes it even if publishers have filled it
   * since.
   */
  ADMIT
}
