package dev.warren.queues.request;

/** What becomes of a message that its queue has no room for. */
public enum IfRefused {
  /** Its sender is told, and the message is not kept. */
  TELL,
  /** It has no publisher to tell, so it goes to the parked queue. */
  PARK,
  /** Its sender has reserved room, so the queue takes it even if a publisher came between. */
  ADMIT
}
