package dev.warren.cluster.forward;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class IdSetTest {
  @Test
  void holdsWhatAPlainSetWould() {
    Random random = new Random(1);
    IdSet runs = new IdSet();
    TreeSet<Long> plain = new TreeSet<>();
    for (int step = 0; step < 5_000; step++) {
      long first = random.nextInt(60);
      long[] ids =
          LongStream.concat(
                  LongStream.range(first, first + random.nextInt(12)),
                  random.longs(random.nextInt(3), 0, 70))
              .toArray();
      if (random.nextBoolean()) {
        runs.add(ids);
        Arrays.stream(ids).forEach(plain::add);
      } else {
        runs.remove(ids);
        Arrays.stream(ids).forEach(plain::remove);
      }
      assertThat(Arrays.stream(runs.toArray()).boxed().toList()).containsExactlyElementsOf(plain);
      assertThat(runs.isEmpty()).isEqualTo(plain.isEmpty());
    }
  }
}
