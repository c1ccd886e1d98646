package org.apache.ratis.util;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.jspecify.annotations.NullMarked;

/**
 * Stands in for Ratis's class of this name, by coming first on the class path. Ratis still supports
 * Java 8, so it sums its log in plain Java, which takes a tenth of a busy cluster's time, and it
 * has no setting for another way. Both give the same sums, so either may read what the other wrote.
 */
@NullMarked
public final class PureJavaCrc32C implements Checksum {
  private final CRC32C sum = new CRC32C();

  @Override
  public void update(int value) {
    sum.update(value);
  }

  @Override
  public void update(byte[] bytes, int offset, int length) {
    sum.update(bytes, offset, length);
  }

  @Override
  public void update(ByteBuffer bytes) {
    sum.update(bytes);
  }

  @Override
  public long getValue() {
    return sum.getValue();
  }

  @Override
  public void reset() {
    sum.reset();
  }
}
