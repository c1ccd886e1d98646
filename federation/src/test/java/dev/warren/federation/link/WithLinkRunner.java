package dev.warren.federation.link;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.LiveBroker;
import dev.warren.broker.access.LoopbackUsers;
import dev.warren.federation.endpoint.Dialer;
import dev.warren.server.tls.DiallingTls;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test with a broker, and a link of its own whose attempts it starts and fails by hand. */
public abstract class WithLinkRunner extends LiveBroker {
  /** An attempt that has been made. It counts as running once {@code connected} completes. */
  public record Started(Attempt attempt, CompletableFuture<Void> connected) {}

  final BlockingQueue<Started> attempts = new LinkedBlockingQueue<>();
  LinkRunner runner;
  private Vertx vertx;

  @BeforeEach
  final void makeRunner() {
    vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    Dialer dialer =
        new Dialer(
            vertx,
            vertx::createNetClient,
            broker,
            "here",
            new LoopbackUsers(Set.of()),
            DiallingTls.DEFAULT);
    runner = new LinkRunner(new ManualLink(), broker, dialer, List::of, completedFuture(null));
  }

  @AfterEach
  final void stopRunner() {
    runner.stop(false).join();
    vertx.close().await();
  }

  protected final Started startLink() throws InterruptedException {
    runner.restart();
    return attempts.take();
  }

  /** Runs an action on the link's loop, and returns once the tasks that it queued have run too. */
  protected final void onLoop(Runnable action) {
    CompletableFuture.runAsync(action, runner.dialer.loop()).join();
    CompletableFuture.runAsync(() -> {}, runner.dialer.loop()).join();
  }

  private final class ManualLink implements Link {
    @Override
    public LinkId id() {
      return new LinkId("manual", "/", "link");
    }

    @Override
    public LinkStatus.End source() {
      return LinkStatus.End.local("/", "from");
    }

    @Override
    public LinkStatus.End destination() {
      return LinkStatus.End.local("/", "to");
    }

    @Override
    public CompletableFuture<?> start(Attempt attempt) {
      Started started = new Started(attempt, new CompletableFuture<>());
      attempts.add(started);
      return started.connected();
    }
  }
}
