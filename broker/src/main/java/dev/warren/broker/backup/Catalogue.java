package dev.warren.broker.backup;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The beginning of a backup's content. The images of these shards follow it, and then the
 * topology's.
 *
 * @param timeMs the moment that the backup shows
 */
record Catalogue(long timeMs, List<String> shards) {
  byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeLong(timeMs);
      out.writeInt(shards.size());
      for (String shard : shards) {
        out.writeUTF(shard);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static Catalogue read(DataInputStream in) throws IOException {
    long timeMs = in.readLong();
    List<String> shards = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      shards.add(in.readUTF());
    }
    return new Catalogue(timeMs, shards);
  }
}
