package dev.warren.queues.live;

import dev.warren.queues.message.Message;
import dev.warren.queues.report.Count;
import dev.warren.queues.report.Meter;
import dev.warren.queues.report.QueueReport;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.OldestMessages;
import dev.warren.queues.state.QueueState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One queue's message rates and oldest message, for reports. It is created on first use. */
public final class QueueCounter {
  public final Meter meter = new Meter(Count.OF_A_QUEUE);
  public final ConsumerCapacity capacity = new ConsumerCapacity();

  /** When anything was last counted. */
  public long countedMs;

  // The oldest message is cached, since reading it may go to the disk.
  private long headIds;
  private QueueReport.@Nullable Oldest oldest;

  public QueueReport.@Nullable Oldest oldest(QueueState queue) {
    List<Entry> heads = OldestMessages.of(queue);
    long ids = heads.size();
    for (Entry head : heads) {
      ids = ids * 31 + head.id();
    }
    if (ids != headIds) {
      headIds = ids;
      oldest = null;
      for (Entry head : heads) {
        Message message = OldestMessages.withoutLargeBody(head);
        oldest =
            QueueReport.Oldest.of(
                oldest, new QueueReport.Oldest(message.timeMs(), message.properties().timestamp()));
      }
    }
    return oldest;
  }
}
