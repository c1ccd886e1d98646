package dev.warren.broker.shard;

import dev.warren.broker.counting.Count;
import dev.warren.broker.counting.Meter;
import dev.warren.broker.insight.QueueReport;
import dev.warren.broker.message.Message;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.Heads;
import dev.warren.broker.queue.QueueState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a leader has counted for one queue. A queue that nothing has happened to has none. */
final class QueueCounter {
  final Meter meter = new Meter(Count.OF_A_QUEUE);

  // Remembered, since reading a message may have to fetch it from the disk.
  private long headIds;
  private QueueReport.@Nullable Oldest oldest;

  QueueReport.@Nullable Oldest oldest(QueueState queue) {
    List<Entry> heads = Heads.of(queue);
    long ids = heads.size();
    for (Entry head : heads) {
      ids = ids * 31 + head.id();
    }
    if (ids != headIds) {
      headIds = ids;
      oldest = null;
      for (Entry head : heads) {
        Message message = Heads.envelope(head);
        oldest =
            QueueReport.Oldest.of(
                oldest, new QueueReport.Oldest(message.timeMs(), message.properties().timestamp()));
      }
    }
    return oldest;
  }
}
