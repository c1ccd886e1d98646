package dev.warren.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Shows where the writes to a reused file end, since old bytes follow them there and not zeros. It
 * is a random token at the end of a page, kept ahead of the writes with zeros in between. An empty
 * file beside the segment's is named after the token. If a power cut takes either, the old bytes
 * count as an unfinished write.
 */
final class EndMarker {
  static final int TOKEN_BYTES = 16;

  private static final String PREFIX = "end-";
  private static final int PAGE_BYTES = SegmentAppender.PAGE_BYTES;

  /** Zeros, and then the token. */
  private final ByteBuffer filler = ByteBuffer.allocate(2 * PAGE_BYTES);

  private int position;

  /** Draws the token of a file whose first bytes, up to the end of a page, are zeros. */
  EndMarker(Path segment, FileChannel file, int zeros) throws IOException {
    byte[] token = FileCipher.random(TOKEN_BYTES);
    filler.put(filler.capacity() - TOKEN_BYTES, token);
    position = zeros - TOKEN_BYTES;
    PrivateFiles.write(file, ByteBuffer.wrap(token), position);
    PrivateFiles.create(segment.resolve(PREFIX + HexFormat.of().formatHex(token))).close();
  }

  /**
   * Returns what to write at {@code end} before anything is written up to there. It is empty while
   * a record's header of zeros still fits before the marker.
   */
  ByteBuffer moveBeyond(int end) {
    int needed = end + RecordFormat.HEADER_BYTES;
    if (needed <= position) {
      return filler.position(filler.capacity());
    }
    int pageEnd = (needed + TOKEN_BYTES + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    position = pageEnd - TOKEN_BYTES;
    return filler.position(filler.capacity() - (pageEnd - end));
  }

  /** Returns the position of a file's last marker, or else its size. */
  static long find(Path segment, FileChannel file) throws IOException {
    for (Path entry : Directories.list(segment)) {
      String name = entry.getFileName().toString();
      if (name.matches(PREFIX + "[0-9a-f]{32}")) {
        ByteBuffer token =
            ByteBuffer.wrap(HexFormat.of().parseHex(name, PREFIX.length(), name.length()));
        ByteBuffer found = ByteBuffer.allocate(TOKEN_BYTES);
        for (long end = file.size() / PAGE_BYTES * PAGE_BYTES; end > 0; end -= PAGE_BYTES) {
          file.read(found.clear(), end - TOKEN_BYTES);
          if (found.flip().equals(token)) {
            return end - TOKEN_BYTES;
          }
        }
      }
    }
    return file.size();
  }
}
