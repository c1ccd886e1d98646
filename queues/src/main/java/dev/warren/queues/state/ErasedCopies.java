package dev.warren.queues.state;

import dev.warren.queues.message.Message;
import dev.warren.storage.Blocks;
import dev.warren.storage.RecordKind;
import dev.warren.storage.TagSearch;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.List;

/**
 * Recognises the journal records that may hold a copy of an erased message, in any virtual host. A
 * part of a large body does not say whose it is, so each that no message needs any more counts.
 */
public final class ErasedCopies implements TagSearch.RecordTest {
  private static final int ENTRY_BYTES = Page.WIDTH * Long.BYTES;

  private final ErasedKeys keys;
  private final long[] liveChunks;

  /** Call it on the shard's thread, once the erased messages have been removed. */
  public ErasedCopies(List<Erasure> erasures, ShardState state) {
    this.keys = new ErasedKeys(erasures);
    this.liveChunks = state.bodies.allChunks().sorted().toArray();
  }

  @Override
  public boolean matches(RecordKind kind, ByteBuf bytes, int start, int end, long base) {
    if (kind == RecordKind.BLOCKS) {
      for (int at = start; Blocks.fits(bytes, at, end); at += Blocks.size(bytes, at)) {
        Message message = Message.ifOneIsAt(bytes, at);
        if (!isLiveChunk(base + at)
            && (message == null ? !isPage(bytes, at, base) : keys.covers(null, message))) {
          return true;
        }
      }
    } else if (kind != RecordKind.MARK) {
      // The trailer of a Raft entry follows its commands, and ends the walk.
      for (int at = start, next; at < end && (next = Opcode.end(bytes, at, end)) >= 0; at = next) {
        byte op = bytes.getByte(at);
        if ((op == Opcode.CHUNK && !isLiveChunk(base + at + 1))
            || (op == Opcode.MESSAGE && mayBeErased(bytes, at + 1))) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean mayBeErased(ByteBuf bytes, int block) {
    Message message = Message.ifOneIsAt(bytes, block);
    return message == null || keys.covers(null, message);
  }

  private boolean isLiveChunk(long position) {
    return Arrays.binarySearch(liveChunks, position) >= 0;
  }

  /** Each entry of an index page begins with a position that is earlier than the page's own. */
  private static boolean isPage(ByteBuf bytes, int block, long base) {
    int end = block + Blocks.size(bytes, block);
    int first = block + Blocks.HEADER_BYTES;
    boolean fits = (end - first) % ENTRY_BYTES == 0 && end - first <= Page.CAPACITY * ENTRY_BYTES;
    for (int at = first; fits && at < end; at += ENTRY_BYTES) {
      fits = Long.compareUnsigned(bytes.getLong(at), base + block) < 0;
    }
    return fits;
  }
}
