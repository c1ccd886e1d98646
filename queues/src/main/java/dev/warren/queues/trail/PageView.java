package dev.warren.queues.trail;

import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import java.util.List;

/** Reads one page of the trail, whether it is in memory or in the journal. */
interface PageView {
  /** The bucket that has all rows of this kind and hash, among others. */
  int bucketOf(boolean arrival, long hash);

  /** Returns a bucket's rows, in the order that they were added. */
  ByteBuf bucket(int bucket);

  /** The encoded contexts, by the index that an arrival has. */
  List<Octets> contexts();
}
