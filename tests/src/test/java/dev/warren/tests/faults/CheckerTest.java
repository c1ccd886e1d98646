package dev.warren.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.faults.Checker.Faults;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CheckerTest {
  private final Checker checker = new Checker();

  @BeforeEach
  void publishFourAndConfirmThree() {
    checker.published(7, 4);
    IntStream.rangeClosed(1, 3).forEach(number -> checker.confirmed(7, number));
  }

  private Faults afterDelivering(int... numbers) {
    Arrays.stream(numbers).forEach(number -> checker.delivered(Checker.body(7, number), false));
    return checker.faults();
  }

  @Test
  void anUnconfirmedMessageMayOrMayNotArrive() {
    assertThat(afterDelivering(1, 2, 3)).isEqualTo(Faults.NONE);
    assertThat(afterDelivering(4)).isEqualTo(Faults.NONE);
  }

  @Test
  void countsALoss() {
    assertThat(afterDelivering(1, 3)).isEqualTo(new Faults(1, 0, 0, 0));
  }

  @Test
  void countsADuplicateUnlessItMayRepeat() {
    assertThat(afterDelivering(1, 2, 2, 3)).isEqualTo(new Faults(0, 1, 0, 0));
    checker.delivered(Checker.body(7, 1), true);
    assertThat(checker.faults()).isEqualTo(new Faults(0, 1, 0, 0));
  }

  @Test
  void countsAReordering() {
    assertThat(afterDelivering(1, 3, 2)).isEqualTo(new Faults(0, 0, 1, 0));
  }

  @Test
  void countsWhatWasNeverPublishedOrWasChanged() {
    byte[] changed = Checker.body(7, 4);
    changed[changed.length - 1] ^= 1;
    checker.delivered(changed, false);
    assertThat(afterDelivering(1, 2, 3, 5)).isEqualTo(new Faults(0, 0, 0, 2));
  }
}
