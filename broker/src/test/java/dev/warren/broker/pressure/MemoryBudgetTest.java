package dev.warren.broker.pressure;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private static final int LIMIT = 100;

  private final MemoryBudget budget = new MemoryBudget(LIMIT);

  /** Reserves a message in parts, and releases them together. */
  private final class Sender implements MemoryBudget.Holder {
    final List<Integer> parts;
    long held;
    boolean waiting;

    Sender(List<Integer> parts) {
      this.parts = new ArrayList<>(parts);
    }

    @Override
    public long heldBytes() {
      return held;
    }

    /** Returns whether it has finished. */
    boolean step() {
      if (parts.isEmpty()) {
        long all = held;
        held = 0;
        budget.release(all);
        return true;
      }
      waiting = true;
      if (budget.reserve(parts.get(0), this, this::granted)) {
        granted();
      }
      return false;
    }

    private void granted() {
      held += parts.remove(0);
      waiting = false;
    }
  }

  @Test
  void messagesThatGrowAllFinishWithinTwiceTheLimit() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      List<Sender> senders = new ArrayList<>();
      for (int i = 2 + random.nextInt(8); i > 0; i--) {
        int first = 1 + random.nextInt(30);
        int second = 1 + random.nextInt(30);
        senders.add(new Sender(List.of(first, second, LIMIT - first - second)));
      }
      while (!senders.isEmpty()) {
        List<Sender> free = senders.stream().filter(sender -> !sender.waiting).toList();
        assertThat(free).isNotEmpty();
        Sender next = free.get(random.nextInt(free.size()));
        if (next.step()) {
          senders.remove(next);
        }
        assertThat(senders.stream().mapToLong(Sender::heldBytes).sum())
            .isLessThanOrEqualTo(2 * LIMIT);
      }
    }
  }

  @Test
  void theLimitHoldsWhileAnyoneCanStillRelease() {
    assertThat(budget.tryReserve(10)).isTrue();
    Sender sender = new Sender(List.of(10, 90));
    sender.step();
    sender.step();
    assertThat(sender.waiting).isTrue();

    budget.release(10);
    assertThat(sender.held).isEqualTo(LIMIT);
  }
}
