package dev.warren.cluster.forward;

import dev.warren.cluster.net.Frame;
import dev.warren.cluster.net.NodeLink;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.codec.record.RecordCodec;
import dev.warren.concurrent.Futures;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * A {@link NodeChannel} over a network link. Each frame carries the sender's topology index and
 * waits, with all frames behind it, until this node has reached that index. So no shard hears of a
 * queue that it does not know yet.
 */
final class RemoteNodeChannel implements NodeChannel {
  private static final int CONTROL = 0;
  private static final int REQUESTS = 1;
  private static final int EVENTS = 2;

  /** A larger body is sent without a copy, so that it is not in memory twice. */
  private static final int MAX_COPIED_BYTES = 256 << 10;

  private final NodeLink link;
  private final TopologyGroup topology;
  private final Executor loop;
  private final NodeChannel receiver;
  private final Deque<ByteBuf> waiting = new ArrayDeque<>();

  RemoteNodeChannel(
      NodeLink link,
      TopologyGroup topology,
      Executor loop,
      Function<NodeChannel, NodeChannel> receiverFor) {
    this.link = link;
    this.topology = topology;
    this.loop = loop;
    this.receiver = receiverFor.apply(this);
  }

  @Override
  public void control(ControlMessage message) {
    ByteBuf out = frame(CONTROL, 128);
    RecordCodec.write(out, message);
    link.send(out);
  }

  @Override
  public void requests(int sessionId, int client, List<Request> requests) {
    Frame out =
        frame(REQUESTS, sessionId, client, requests.stream().mapToLong(RequestCodec::sizeOf).sum());
    for (Request request : requests) {
      RequestCodec.write(out, request);
      request.release();
    }
    link.send(out.finish());
  }

  @Override
  public void events(int sessionId, int client, List<Event> events) {
    Frame out =
        frame(EVENTS, sessionId, client, events.stream().mapToLong(RequestCodec::sizeOf).sum());
    for (Event event : events) {
      RequestCodec.write(out, event);
      event.release();
    }
    link.send(out.finish());
  }

  private Frame frame(int kind, int sessionId, int client, long bytes) {
    return new Frame(
        frame(kind, (int) Math.min(bytes, MAX_COPIED_BYTES)).writeInt(sessionId).writeInt(client),
        MAX_COPIED_BYTES);
  }

  private ByteBuf frame(int kind, int expectedBytes) {
    return NodeLink.message(NodeLink.Topic.FORWARDING, expectedBytes)
        .writeLong(topology.visibleIndex())
        .writeByte(kind);
  }

  void received(ByteBuf frame) {
    waiting.add(frame);
    if (waiting.size() == 1) {
      passOn();
    }
  }

  private void passOn() {
    while (!waiting.isEmpty()) {
      ByteBuf frame = waiting.getFirst();
      long needed = frame.getLong(frame.readerIndex());
      if (!topology.hasReached(needed)) {
        Futures.logFailure(
            topology.reached(needed).thenRunAsync(this::passOn, loop),
            "pass on frames that waited for the topology");
        return;
      }
      try {
        decode(waiting.removeFirst().skipBytes(Long.BYTES));
      } finally {
        frame.release();
      }
    }
  }

  private void decode(ByteBuf in) {
    switch (in.readByte()) {
      case REQUESTS ->
          receiver.requests(in.readInt(), in.readInt(), readAll(in, RequestCodec::readRequest));
      case EVENTS ->
          receiver.events(in.readInt(), in.readInt(), readAll(in, RequestCodec::readEvent));
      default -> receiver.control(RecordCodec.read(in, ControlMessage.class));
    }
  }

  private static <T> List<T> readAll(ByteBuf in, Function<ByteBuf, T> read) {
    List<T> all = new ArrayList<>(2);
    while (in.isReadable()) {
      all.add(read.apply(in));
    }
    return all;
  }

  void closed() {
    waiting.forEach(ByteBuf::release);
    waiting.clear();
  }
}
