package dev.warren.queues.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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

  /** Filling one table in the order of another, as a move does, would else take quadratic time. */
  @Test
  void twoTablesOrderTheSameKeysDifferently() {
    assertThat(orderOfAThousandKeys()).isNotEqualTo(orderOfAThousandKeys());
  }

  private static List<KeyHash> orderOfAThousandKeys() {
    var table = new KeyTable();
    new Random(1).longs(1_000).forEach(high -> table.put(new KeyHash(high, 0), 0));
    List<KeyHash> order = new ArrayList<>();
    table.forEach((key, value) -> order.add(key));
    return order;
  }
}
