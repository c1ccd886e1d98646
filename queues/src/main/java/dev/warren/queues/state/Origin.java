package dev.warren.queues.state;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.stream.Stream;

/**
 * Says whose message ids a queue has, so that a standby knows whether it can go on from what it
 * holds.
 *
 * @param history random; copies with the same one give the same id to the same message
 * @param version rises with each batch, so a primary that was set back to older data is noticed
 * @param erasures how many erasures of the primary's shard this copy has followed
 * @param replaces whether these staged messages are a fresh copy, and do not continue the queue
 * @param ends the queue's {@link QueueState#usedEnds} when it was last exported or imported whole
 * @param inherited those when it was last imported whole. An old primary alone has what lies beyond
 */
record Origin(
    long history,
    long version,
    long erasures,
    boolean replaces,
    List<Long> ends,
    List<Long> inherited) {
  static final long UNKNOWN_ERASURES = -1;

  static Origin staged(long history, long version, long erasures, boolean replaces) {
    return new Origin(history, version, erasures, replaces, List.of(), List.of());
  }

  int bytes() {
    return 3 * Long.BYTES + 1 + 2 * Short.BYTES + (ends.size() + inherited.size()) * Long.BYTES;
  }

  ByteBuf write(ByteBuf out) {
    out.writeLong(history).writeLong(version).writeLong(erasures).writeBoolean(replaces);
    for (List<Long> ids : List.of(ends, inherited)) {
      out.writeShort(ids.size());
      ids.forEach(out::writeLong);
    }
    return out;
  }

  static Origin read(ByteBuf in) {
    return new Origin(
        in.readLong(), in.readLong(), in.readLong(), in.readBoolean(), readIds(in), readIds(in));
  }

  private static List<Long> readIds(ByteBuf in) {
    return Stream.generate(in::readLong).limit(in.readUnsignedShort()).toList();
  }
}
