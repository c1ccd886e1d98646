package dev.warren.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.zip.Checksum;
import org.apache.ratis.util.IOUtils;
import org.apache.ratis.util.PureJavaCrc32C;
import org.junit.jupiter.api.Test;

class LogChecksumTest {
  @Test
  void ourStandInSumsAsRatisItselfDoes() throws Exception {
    URL ratisJar = IOUtils.class.getProtectionDomain().getCodeSource().getLocation();
    try (var ratisAlone = new URLClassLoader(new URL[] {ratisJar}, null)) {
      Class<?> original = ratisAlone.loadClass(PureJavaCrc32C.class.getName());

      assertThat(sumBy(new PureJavaCrc32C()))
          .isEqualTo(sumBy((Checksum) original.getConstructor().newInstance()))
          .isEqualTo(0xE3069283L);
    }
  }

  private static long sumBy(Checksum sum) {
    sum.update('x');
    sum.reset();
    sum.update('1');
    sum.update("-234-".getBytes(US_ASCII), 1, 3);
    sum.update(ByteBuffer.wrap("56789".getBytes(US_ASCII)));
    return sum.getValue();
  }
}
