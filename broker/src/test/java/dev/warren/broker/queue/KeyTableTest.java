package dev.warren.broker.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.Test;

class KeyTableTest {
  @Test
  void agreesWithAMapWhileItGrowsAndShrinks() {
    var random = new Random(1);
    var table = new KeyTable();
    Map<KeyHash, Long> model = new HashMap<>();
    // Few high parts, so that runs are long and the low part has to tell keys apart.
    long[] highs = random.longs(500).toArray();
    for (int step = 0; step < 200_000; step++) {
      var key = new KeyHash(highs[random.nextInt(highs.length)], 0xFFFF - random.nextInt(4));
      assertThat(table.get(key)).isEqualTo(model.getOrDefault(key, KeyTable.ABSENT));
      if (step / 20_000 % 2 == 0 && random.nextInt(4) > 0) {
        long value = random.nextBoolean() ? 0 : random.nextLong(1L << 47);
        assertThat(table.put(key, value))
            .isEqualTo(Objects.requireNonNullElse(model.put(key, value), KeyTable.ABSENT));
      } else if (model.remove(key) != null) {
        table.remove(key);
      }
      assertThat(table.size()).isEqualTo(model.size());
    }
  }
}
