package dev.warren.broker.shard;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What a {@link Replica} asks of its consensus group. All calls come from the replica's thread. */
public interface ReplicaLog {
  /** The most that an entry holds, apart from a short header. */
  int PART_BYTES = 1 << 20;

  /** The log moves on to a new file at this size, and can forget only whole files. */
  int FILE_BYTES = 8 << 20;

  interface Reader {
    /** Takes one committed entry, or null for one of the group's own. */
    void committed(long term, long index, @Nullable ByteBuf entry);
  }

  /** Proposes an entry, behind the earlier ones. If that fails, the replica must be deposed. */
  void propose(long term, byte[] entry);

  /** Reads committed entries again, from {@code first} to {@code last}. */
  void replay(long first, long last, Reader reader) throws IOException;

  /** A version of the topology that covers all that this node can see. */
  long topologyIndex();

  /** Runs a task, on any thread, once this node has the topology of that version. */
  void whenTopologyReaches(long index, Runnable task);

  /** The replica now takes requests for this term. */
  void leading(long term);

  /** The replica has dropped this term's uncommitted decisions and unanswered requests. */
  void resigned(long term);

  /** The entries up to this one are durable in the journal, and the log may forget them. */
  void checkpointed(long term, long index);

  /** Returns whether no file of the log has this entry or an earlier one, and else sees to that. */
  boolean forget(long index);
}
