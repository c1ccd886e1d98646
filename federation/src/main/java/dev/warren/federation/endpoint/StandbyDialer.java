package dev.warren.federation.endpoint;

import dev.warren.broker.Broker;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.standby.SiteConnection;
import dev.warren.codec.AmqpException;
import dev.warren.codec.Frames;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.LogEvents;
import dev.warren.concurrent.UntilStopped;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.server.tls.DiallingTls;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one connection from this site to that in {@code standby.of}, whichever of them is the
 * primary. So a promoted site tells the old one when that comes back. In a cluster, the first node
 * by name that can serve dials.
 */
public final class StandbyDialer {
  private static final long RETRY_MS = 250;

  /** After a refusal, so that a wrong password does not flood the other site's log. */
  private static final long REFUSED_RETRY_MS = 2_000;

  /** A site that is gone answers nothing at all, and the next URI must have its turn. */
  private static final long CONNECT_TIMEOUT_MS = 5_000;

  private final Broker broker;
  private final List<BrokerUri> uris;
  private final RemoteDialer dialer;
  private final CompletableFuture<Void> firstRound = new CompletableFuture<>();
  private @Nullable Endpoint connected;
  private boolean dialling;
  private int attempts;
  private long restMs;
  private String lastFailure = "";
  private volatile boolean stopped;

  public StandbyDialer(Vertx vertx, Broker broker, List<BrokerUri> uris, DiallingTls tls) {
    this.broker = broker;
    this.uris = uris;
    NetClient client = vertx.createNetClient();
    this.dialer = new RemoteDialer(vertx, () -> client, tls);
  }

  /**
   * Completes once a primary has learnt whether the other site has been promoted, or has tried
   * every URI.
   */
  public CompletableFuture<Void> start() {
    if (!broker.topology().role().serves()) {
      firstRound.complete(null);
    }
    Futures.every(dialer.loop(), 0, RETRY_MS, this::check);
    return firstRound.copy();
  }

  private void check() {
    boolean wanted = !stopped && (!firstRound.isDone() || isChosen());
    restMs -= RETRY_MS;
    if (connected != null && !wanted) {
      connected.close();
    } else if (connected == null && wanted && !dialling && restMs <= 0) {
      dial(uris.get(Math.floorMod(attempts++, uris.size())));
    }
  }

  private boolean isChosen() {
    Nodes nodes = broker.nodes();
    return nodes.hasMajority()
        && nodes.all().stream()
            .filter(Nodes.Status::running)
            .min(Comparator.comparing(Nodes.Status::draining).thenComparing(Nodes.Status::name))
            .filter(first -> first.name().equals(nodes.self()))
            .isPresent();
  }

  private void dial(BrokerUri uri) {
    dialling = true;
    ClientIdentity identity =
        new ClientIdentity("standby " + broker.topology().role().name(), false, false, true);
    CompletableFuture<Endpoint> opened = dialer.connect(uri, identity);
    CompletableFuture<Endpoint> inTime = opened.copy();
    Futures.after(
        dialer.loop(),
        CONNECT_TIMEOUT_MS,
        () -> {
          if (inTime.completeExceptionally(new IOException("no answer within 5 s"))) {
            Futures.onSuccess(opened, Endpoint::close);
          }
        });
    Futures.whenDone(
        inTime,
        (endpoint, failure) -> {
          dialling = false;
          if (failure != null) {
            failed(uri, failure);
          } else if (!endpoint.numbersLinks()) {
            endpoint.close();
            failed(uri, new AmqpException(ReplyCode.NOT_IMPLEMENTED, "the broker is not a Warren"));
          } else {
            talk(uri, (RemoteEndpoint) endpoint);
          }
        });
  }

  private void talk(BrokerUri uri, RemoteEndpoint endpoint) {
    connected = endpoint;
    SiteConnection connection = broker.standby().connect(new Socket(uri, endpoint), true);
    endpoint.onStandby = part -> connection.receive(part.part(), part.last());
    Futures.onSuccess(connection.met(), met -> firstRound.complete(null));
    Futures.whenDone(
        endpoint.closed(),
        (done, failure) -> {
          connected = null;
          connection.closed(
              failure == null ? "this node no longer dials" : String.valueOf(failure.getMessage()));
        });
  }

  private void failed(BrokerUri uri, Throwable failure) {
    String reason = uri + ": " + failure.getMessage();
    restMs = failure instanceof AmqpException ? REFUSED_RETRY_MS : 0;
    broker.standby().unreachable(reason);
    if (attempts >= uris.size()) {
      firstRound.complete(null);
    }
    if (attempts % uris.size() == 0) {
      warnOnce(reason);
    }
  }

  private void warnOnce(String reason) {
    if (!reason.equals(lastFailure) && !stopped) {
      lastFailure = reason;
      LogEvents.of("standby.disconnected").warn("No connection to the other site, {}", reason);
    }
  }

  public void stop() {
    stopped = true;
  }

  private final class Socket implements SiteConnection.Transport {
    private final BrokerUri uri;
    private final RemoteEndpoint endpoint;
    private final Executor loop = new UntilStopped(dialer.loop());

    Socket(BrokerUri uri, RemoteEndpoint endpoint) {
      this.uri = uri;
      this.endpoint = endpoint;
    }

    @Override
    public void send(ByteBuf message) {
      FrameWriter out = endpoint.out;
      loop.execute(
          () ->
              LinkMethod.Standby.split(
                  message,
                  out.frameMax,
                  part -> Frames.writeMethod(out.bufferFor(part.frameBytes()), 0, part)));
    }

    @Override
    public void close(String reason) {
      loop.execute(
          () -> {
            warnOnce(uri + ": " + reason);
            endpoint.close();
          });
    }
  }
}
