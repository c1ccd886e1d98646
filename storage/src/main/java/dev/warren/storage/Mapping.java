package dev.warren.storage;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.buffer.UnpooledUnsafeDirectByteBuf;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import net.openhft.chronicle.core.io.IOTools;

/**
 * A mapped file as a reference-counted buffer. Deliveries retain it, so a segment can be deleted
 * while its last messages are still on their way to a socket.
 */
final class Mapping extends UnpooledUnsafeDirectByteBuf {
  private final MappedByteBuffer mapped;

  private Mapping(MappedByteBuffer mapped) {
    super(UnpooledByteBufAllocator.DEFAULT, mapped, mapped.capacity());
    this.mapped = mapped;
  }

  static Mapping of(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      return new Mapping(channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size()));
    }
  }

  @Override
  protected void deallocate() {
    super.deallocate();
    IOTools.clean(mapped);
  }
}
