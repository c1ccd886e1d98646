package dev.warren.queues.state;

import dev.warren.queues.definition.QueueDefinition;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.stream.Stream;

/**
 * Says whose message ids a queue has, so that a standby knows whether it can go on from what it
 * holds.
 *
 * @param history random; copies with the same one give the same id to the same message. Its high
 *     half is the <em>lineage</em>, which outlasts moves and promotions, and so changes only if the
 *     queue's data is lost. A {@link ReplacedCopy} has the id of its queue here
 * @param version rises with each batch, so a primary that was set back to older data is noticed
 * @param erasures how many erasures of the primary's shard this copy has followed
 * @param passesOn whether a message has ever gone from this queue to another
 * @param ends the queue's {@link QueueState#usedEnds} when it was last exported or imported whole
 * @param inherited those when it was last imported whole. An old primary alone has what lies beyond
 */
record Origin(
    long history,
    long version,
    long erasures,
    Use use,
    boolean passesOn,
    List<Long> ends,
    List<Long> inherited) {
  static final long UNKNOWN_ERASURES = -1;

  private static final long LINEAGE = -1L << Integer.SIZE;

  /** What the messages are. They are stored by their ordinals. */
  enum Use {
    /** Those of a queue, or staged ones that continue it. */
    CURRENT,
    /** Staged ones that will replace the queue's. */
    FRESH,
    REPLACED,
    LOST
  }

  static Origin of(long history, long version, long erasures, Use use) {
    return new Origin(history, version, erasures, use, false, List.of(), List.of());
  }

  /** Returns that of a queue whose ids mean other messages than they did in the former history. */
  static Origin renewed(long formerHistory) {
    long history = (formerHistory & LINEAGE) | (QueueDefinition.newId() & ~LINEAGE);
    return of(history, 0, UNKNOWN_ERASURES, Use.CURRENT);
  }

  boolean hasLineageOf(Origin other) {
    return ((history ^ other.history) & LINEAGE) == 0;
  }

  boolean replaces() {
    return use == Use.FRESH;
  }

  boolean isOfReplacedCopy() {
    return use == Use.REPLACED || use == Use.LOST;
  }

  Origin withErasures(long count) {
    return new Origin(history, version, count, use, passesOn, ends, inherited);
  }

  Origin passingOn() {
    return new Origin(history, version, erasures, use, true, ends, inherited);
  }

  int bytes() {
    return 3 * Long.BYTES + 2 + 2 * Short.BYTES + (ends.size() + inherited.size()) * Long.BYTES;
  }

  ByteBuf write(ByteBuf out) {
    out.writeLong(history).writeLong(version).writeLong(erasures);
    out.writeByte(List.of(Use.values()).indexOf(use)).writeBoolean(passesOn);
    for (List<Long> ids : List.of(ends, inherited)) {
      out.writeShort(ids.size());
      ids.forEach(out::writeLong);
    }
    return out;
  }

  static Origin read(ByteBuf in) {
    return new Origin(
        in.readLong(),
        in.readLong(),
        in.readLong(),
        Use.values()[in.readByte()],
        in.readBoolean(),
        readIds(in),
        readIds(in));
  }

  private static List<Long> readIds(ByteBuf in) {
    return Stream.generate(in::readLong).limit(in.readUnsignedShort()).toList();
  }
}
