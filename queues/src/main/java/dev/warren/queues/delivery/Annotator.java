package dev.warren.queues.delivery;

import dev.warren.queues.admission.Admission;
import dev.warren.queues.journal.DiskSpace;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.ShardState;

/**
 * Adds a consumer's headers to a message. Other queues may share the stored message, so its own
 * queue gets a copy, in the same place.
 */
public final class Annotator {
  /** Headers add up over many requeues, and must still fit a frame. */
  private static final int MAX_PROPERTIES_BYTES = 120 << 10;

  private final ShardState state;
  private final DiskSpace disk;
  private final Admission admission;

  public Annotator(ShardState state, DiskSpace disk, Admission admission) {
    this.state = state;
    this.disk = disk;
    this.admission = admission;
  }

  public Event.Annotated annotate(LiveQueue queue, Request.Annotate request) {
    Entry entry = queue.isStream() ? null : queue.state.find(request.messageId());
    if (entry == null) {
      return new Event.Annotated(request.ticket(), null);
    }
    Message stored = state.message(entry);
    Message changed = stored.withHeaders(request.headers());
    String refusal = null;
    if (changed.propertiesSize() > MAX_PROPERTIES_BYTES) {
      refusal = "its properties would take more than " + MAX_PROPERTIES_BYTES + " bytes";
    } else if (!changed.properties().headers().equals(stored.properties().headers())) {
      if (disk.take(changed.storedSize())) {
        admission.replace(entry, changed);
      } else {
        refusal = "the disk is full";
      }
    }
    stored.releaseLargeBody();
    return new Event.Annotated(request.ticket(), refusal);
  }
}
