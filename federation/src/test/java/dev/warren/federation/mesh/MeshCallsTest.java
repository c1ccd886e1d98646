package dev.warren.federation.mesh;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.codec.record.RecordCodec;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class MeshCallsTest {
  private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();

  /** Answers with as many hundred kilobytes of noise as the question's first byte says. */
  private final Map<String, MeshService> services =
      Map.of("noise", (caller, question) -> completedFuture(noise(question[0])));

  private final MeshCalls here = new MeshCalls(new Peer(tasks::add), services);
  private final MeshCalls there = new MeshCalls(new Peer(tasks::add), services);

  private record Peer(Executor executor) implements MeshCaller {
    @Override
    public String vhost() {
      return "/";
    }

    @Override
    public long vhostId() {
      return 1;
    }

    @Override
    public String site() {
      return "far";
    }

    @Override
    public boolean mayRead(String exchange, String routingKey) {
      return false;
    }

    @Override
    public boolean mayWrite(String exchange) {
      return false;
    }

    @Override
    public boolean mayReadQueue(String name) {
      return false;
    }
  }

  @Test
  void largeAnswersCrossBothWaysInPartsThatFitAFrame() throws InterruptedException {
    var first = here.ask("noise", new byte[] {1});
    var second = here.ask("noise", new byte[] {2});
    var back = there.ask("noise", new byte[] {3});
    exchangeUpdates();
    assertThat(first.join()).isEqualTo(noise(1));
    assertThat(second.join()).isEqualTo(noise(2));
    assertThat(back.join()).isEqualTo(noise(3));
  }

  @Test
  void aCallThatCannotBeAnsweredFailsWithItsCause() throws InterruptedException {
    var unknown = here.ask("other", new byte[0]);
    var huge = here.ask("noise", new byte[] {10});
    exchangeUpdates();
    assertThatThrownBy(unknown::join).hasMessageContaining("too old");
    assertThatThrownBy(huge::join).hasMessageContaining("too large");
  }

  private void exchangeUpdates() throws InterruptedException {
    while (here.isBusy() || there.isBusy()) {
      if (pass(here, there) + pass(there, here) == 0 && (here.isBusy() || there.isBusy())) {
        tasks.take().run();
      }
    }
  }

  private static int pass(MeshCalls from, MeshCalls to) {
    List<MeshCalls.Part> parts = from.nextParts();
    assertThat(parts.stream().mapToInt(part -> RecordCodec.toBytes(part).length).sum())
        .isLessThan(40 << 10);
    parts.forEach(to::receive);
    return parts.size();
  }

  private static byte[] noise(int hundredsOfKilobytes) {
    byte[] bytes = new byte[hundredsOfKilobytes * 100_000];
    new Random(hundredsOfKilobytes).nextBytes(bytes);
    return bytes;
  }
}
