package dev.warren.cluster.net;

import dev.warren.codec.record.RecordCodec;
import dev.warren.codec.record.Tag;
import dev.warren.concurrent.Futures;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One connection to another node, which belongs to one {@link LinkSet} and is used only on its
 * loop. It exchanges hellos, and then carries pings, calls and messages.
 */
public final class NodeLink implements Connection.Listener {
  /** Says which part of the receiving node a message is for. The ordinal is sent. */
  public enum Topic {
    RAFT,
    FORWARDING
  }

  /**
   * Follows the dialling node's hello, and names the link set that the connection is for.
   *
   * @param relayTo the node to which the receiver should relay all frames, if any
   */
  @Tag("Request")
  record Request(@Tag("lane") String linkSet, @Tag("relayTo") @Nullable String relayTo) {}

  private static final int INQUIRY = 0;
  private static final int HELLO = 1;
  private static final int PING = 2;
  private static final int CALL = 3;
  private static final int REPLY = 4;
  private static final int FAILURE = 5;
  private static final int MESSAGE = 6;
  private static final Topic[] TOPICS = Topic.values();
  private static final long GREETING_MS = 3_000;

  /** The node that this one dialled; null if it was the other that did. */
  final @Nullable String dialled;

  /** The node that passes its frames on, if the two cannot reach each other. */
  final @Nullable String relay;

  private final Network network;
  private final Map<Long, CompletableFuture<byte[]>> calls = new LinkedHashMap<>();
  private LinkSet linkSet;
  private @Nullable Connection connection;
  private Connection.@Nullable Listener relaying;
  private volatile @Nullable Hello peer;
  private volatile int silentChecks;
  private boolean timedOut;
  private boolean ended;
  private long lastCall;
  private long bytesAtLastCheck;

  /** An inbound link belongs to the control link set until the other node names one. */
  NodeLink(Network network, LinkSet linkSet, @Nullable String dialled, @Nullable String relay) {
    this.network = network;
    this.linkSet = linkSet;
    this.dialled = dialled;
    this.relay = relay;
  }

  public Member peer() {
    return Objects.requireNonNull(peer).member();
  }

  /** Returns whether the other node belonged to a cluster when it connected. */
  public boolean peerHasJoined() {
    return Objects.requireNonNull(peer).origin() != null;
  }

  /** Returns whether this node dialled it. Requests go from the node that dialled. */
  public boolean isOutbound() {
    return dialled != null;
  }

  /** Returns a buffer to fill and pass to {@link #send}. */
  public static ByteBuf message(Topic topic, int expectedBytes) {
    return frame(MESSAGE + topic.ordinal(), expectedBytes);
  }

  private static ByteBuf frame(int kind, int expectedBytes) {
    return ByteBufAllocator.DEFAULT.directBuffer(16 + expectedBytes).writeByte(kind);
  }

  public void send(ByteBuf frame) {
    Objects.requireNonNull(connection).send(frame);
  }

  /** Sends a frame that no commit waits for, so it may share a packet with the next. */
  public void sendSoon(ByteBuf frame) {
    Objects.requireNonNull(connection).sendSoon(frame);
  }

  void call(Service service, byte[] request, CompletableFuture<byte[]> reply) {
    calls.put(++lastCall, reply);
    sendSoon(
        frame(CALL, request.length)
            .writeLong(lastCall)
            .writeByte(service.ordinal())
            .writeBytes(request));
  }

  /** Closes the link, and tells its link set before returning. */
  void close() {
    if (connection != null) {
      connection.close();
    }
    closed(true);
  }

  @Override
  public void opened(Connection opened) {
    connection = opened;
    if (ended) {
      opened.close();
      return;
    } else if (dialled != null) {
      send(greeting(network.hello(), new Request(linkSet.name, relay == null ? null : dialled)));
    }
    linkSet
        .loop()
        .schedule(
            GREETING_MS,
            () -> {
              if (peer == null && relaying == null) {
                timedOut = true;
                opened.close();
              }
            });
  }

  /** Every version of the protocol must be able to read the hello, to say that it cannot go on. */
  static ByteBuf greeting(Hello hello, @Nullable Request request) {
    ByteBuf frame = frame(HELLO, 512).writeByte(0);
    RecordCodec.write(frame, hello);
    if (request != null) {
      RecordCodec.write(frame, request);
    }
    return frame;
  }

  /** Reads a greeting, from after the byte that gives the frame's kind. */
  static Hello helloIn(ByteBuf greeting) {
    return RecordCodec.read(greeting.skipBytes(1), Hello.class);
  }

  /** Returns the frame that asks for a hello without opening a link. */
  static ByteBuf inquiry() {
    return frame(INQUIRY, 0);
  }

  @Override
  public void received(ByteBuf frame) {
    if (relaying != null) {
      relaying.received(frame);
      return;
    }
    int kind = frame.readByte();
    if (ended) {
      return;
    } else if (kind == INQUIRY) {
      send(greeting(network.hello(), null));
    } else if (peer == null) {
      receiveHello(helloIn(frame), frame);
    } else if (kind >= MESSAGE) {
      linkSet.received(this, TOPICS[kind - MESSAGE], frame);
    } else if (kind == PING) {
      network.pinged(peer().name(), frame.toString(StandardCharsets.UTF_8), linkSet);
    } else if (kind == CALL) {
      answer(frame.readLong(), Service.values()[frame.readByte()], ByteBufUtil.getBytes(frame));
    } else {
      CompletableFuture<byte[]> waiting = Objects.requireNonNull(calls.remove(frame.readLong()));
      if (kind == REPLY) {
        waiting.complete(ByteBufUtil.getBytes(frame));
      } else {
        waiting.completeExceptionally(new IOException(frame.toString(StandardCharsets.UTF_8)));
      }
    }
  }

  private void receiveHello(Hello other, ByteBuf rest) {
    String name = other.member().name();
    String objection =
        dialled != null && !dialled.equals(name)
            ? "it answers at the address of " + dialled
            : network.hello().objectionTo(other);
    if (objection != null) {
      network.warnings.once("Turned node " + name + " away: " + objection);
      if (dialled == null) {
        send(greeting(network.hello(), null));
      }
      Objects.requireNonNull(connection).close();
    } else if (dialled != null) {
      peer = other;
      linkSet.opened(this);
    } else {
      accept(other, RecordCodec.read(rest, Request.class));
    }
  }

  private void accept(Hello other, Request request) {
    Connection open = Objects.requireNonNull(connection);
    if (request.relayTo != null) {
      relaying =
          network.relay(open, request.relayTo, greeting(other, new Request(request.linkSet, null)));
      return;
    }
    LinkSet wanted = network.linkSet(request.linkSet);
    open.moveTo(
        wanted.loop(),
        () -> {
          if (!ended) {
            linkSet = wanted;
            peer = other;
            send(greeting(network.hello(), null));
            wanted.opened(this);
          }
        });
  }

  private void answer(long id, Service service, byte[] request) {
    Futures.whenDoneOn(
        linkSet.loop(),
        linkSet.serve(service, request),
        (reply, failure) -> {
          byte[] body =
              failure == null ? reply : failure.toString().getBytes(StandardCharsets.UTF_8);
          sendSoon(
              frame(failure == null ? REPLY : FAILURE, body.length).writeLong(id).writeBytes(body));
        });
  }

  /**
   * Closes the link if it has been silent, and otherwise sends {@code ping} unless that is null. It
   * counts checks instead of time, so that a node which was frozen does not drop its peers.
   */
  void check(@Nullable String ping, int maxSilentChecks) {
    if (ended) {
      return;
    }
    long received = Objects.requireNonNull(connection).receivedBytes();
    silentChecks = received == bytesAtLastCheck ? Math.addExact(silentChecks, 1) : 0;
    bytesAtLastCheck = received;
    if (silentChecks >= maxSilentChecks) {
      close();
    } else if (ping != null) {
      send(frame(PING, ping.length()).writeBytes(ping.getBytes(StandardCharsets.UTF_8)));
    }
  }

  /** Returns whether bytes arrived within the last two checks. Any thread may ask. */
  public boolean wasHeardLately() {
    return silentChecks < 2;
  }

  @Override
  public void closed(boolean unanswered) {
    if (relaying != null) {
      relaying.closed(unanswered);
    } else if (!ended) {
      ended = true;
      silentChecks = Integer.MAX_VALUE;
      if (peer != null || dialled != null) {
        linkSet.closed(this, peer != null, unanswered || timedOut);
      }
      List.copyOf(calls.values())
          .forEach(call -> call.completeExceptionally(new IOException("the connection is closed")));
    }
  }
}
