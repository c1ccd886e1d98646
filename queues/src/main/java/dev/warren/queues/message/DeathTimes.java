package dev.warren.queues.message;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * When a message first and last died in one queue for one reason. An entry of {@code x-death} has
 * only the first, in seconds, so a note has both for each entry, in the same order.
 */
public record DeathTimes(long firstMs, long lastMs) {
  private static final int BYTES = 2 * Long.BYTES;

  /** Falls back on the entry's own time, since a publisher or a link may have brought it. */
  public static DeathTimes of(FieldValue entry, int index, FieldTable notes) {
    long seconds =
        entry instanceof FieldValue.Table death
                && death.value().get("time") instanceof FieldValue.Timestamp time
            ? time.epochSeconds()
            : 0;
    if (notes.get(Notes.DEATHS) instanceof FieldValue.Binary note
        && index < note.value().length() / BYTES) {
      ByteBuf times = note.value().asBuffer().skipBytes(index * BYTES);
      DeathTimes noted = new DeathTimes(times.readLong(), times.readLong());
      if (noted.firstMs / 1000 == seconds) {
        return noted;
      }
    }
    return new DeathTimes(seconds * 1000, seconds * 1000);
  }

  public static FieldValue note(List<DeathTimes> all) {
    ByteBuffer out = ByteBuffer.allocate(all.size() * BYTES);
    all.forEach(times -> out.putLong(times.firstMs).putLong(times.lastMs));
    return new FieldValue.Binary(Octets.copyOf(out.array()));
  }
}
