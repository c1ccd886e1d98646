package dev.warren.cluster.net;

import dev.warren.queues.request.PublishBatch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayList;
import java.util.List;

/** Builds a frame for another node. It copies small parts, and includes large ones by reference. */
public final class Frame implements PublishBatch.Output {
  private final int maxCopiedBytes;
  private final List<ByteBuf> parts = new ArrayList<>(0);
  private ByteBuf out;

  /** Takes ownership of {@code head}. */
  public Frame(ByteBuf head, int maxCopiedBytes) {
    this.out = head;
    this.maxCopiedBytes = maxCopiedBytes;
  }

  @Override
  public ByteBuf out() {
    return out;
  }

  @Override
  public void append(ByteBuf bytes, int start, int length) {
    if (length <= maxCopiedBytes) {
      out.writeBytes(bytes, start, length);
    } else {
      parts.add(out);
      parts.add(bytes.retainedSlice(start, length));
      out = ByteBufAllocator.DEFAULT.directBuffer();
    }
  }

  public ByteBuf finish() {
    if (parts.isEmpty()) {
      return out;
    }
    parts.add(out);
    return ByteBufAllocator.DEFAULT.compositeDirectBuffer(parts.size()).addComponents(true, parts);
  }
}
