package dev.warren.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.ChannelMethod;
import dev.warren.codec.ConnectionMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Frames;
import dev.warren.codec.Method;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Plays a client, frame by frame, against one real {@link Connection}. */
final class TestClient {
  static final int FRAME_MAX = Frames.MIN_FRAME_SIZE;

  final EmbeddedSocket socket;
  final Connection connection;
  private final Deque<Frame> received = new ArrayDeque<>();

  TestClient(ServerContext server) throws Exception {
    socket = new EmbeddedSocket();
    connection = new Connection(socket.asVertxSocket(), null, server);
    connection.start();
  }

  ConnectionMethod.Start start() {
    send(Unpooled.copyLong(Frames.PROTOCOL_HEADER));
    return expect(0, ConnectionMethod.Start.class);
  }

  void sendStartOk(String mechanism, Octets response, String... capabilities) {
    FieldTable.Builder supported = FieldTable.builder();
    List.of(capabilities).forEach(name -> supported.put(name, true));
    FieldTable properties = FieldTable.builder().put("capabilities", supported.build()).build();
    send(0, new ConnectionMethod.StartOk(properties, mechanism, response, "en_US"));
  }

  ConnectionMethod.Tune logIn(String... capabilities) {
    start();
    sendStartOk("PLAIN", Octets.of("\0ann\0secret"), capabilities);
    return expect(0, ConnectionMethod.Tune.class);
  }

  void open(ConnectionMethod.TuneOk limits) {
    send(0, limits);
    call(0, new ConnectionMethod.Open("/"), ConnectionMethod.OpenOk.class);
  }

  void openChannel(int channel) {
    call(channel, new ChannelMethod.Open(), ChannelMethod.OpenOk.class);
  }

  void send(ByteBuf bytes) {
    socket.writeInbound(bytes);
  }

  void send(Frame... frames) {
    send(Frame.encode(List.of(frames)));
  }

  void send(int channel, Method method) {
    send(Frame.of(channel, method));
  }

  <T extends Method> T call(int channel, Method request, Class<T> reply) {
    send(channel, request);
    return expect(channel, reply);
  }

  <T extends Method> T expect(int channel, Class<T> type) {
    Frame frame = next();
    assertThat(frame.method()).isInstanceOf(type);
    assertThat(frame.channel()).isEqualTo(channel);
    return type.cast(frame.method());
  }

  ConnectionMethod.Close expectConnectionError(ReplyCode code, String text) {
    ConnectionMethod.Close close = expect(0, ConnectionMethod.Close.class);
    assertThat(close.replyText()).contains(text);
    assertThat(close.replyCode()).isEqualTo(code.code());
    return close;
  }

  /** Reads a content header and its body frames. */
  String expectContent() {
    Frame header = next();
    assertThat(header.type()).isEqualTo(Frames.HEADER);
    StringBuilder body = new StringBuilder();
    while (body.length() < header.bytes().getLong(4)) {
      Frame part = next();
      assertThat(part.type()).isEqualTo(Frames.BODY);
      assertThat(part.payload().length()).isLessThanOrEqualTo(FRAME_MAX - Frames.OVERHEAD);
      body.append(part.payload().text());
    }
    return body.toString();
  }

  /** Takes all messages from a queue, and returns their bodies. */
  List<String> getAll(int channel, String queue) {
    List<String> bodies = new ArrayList<>();
    while (call(channel, new BasicMethod.Get(queue, true), BasicMethod.class)
        instanceof BasicMethod.GetOk) {
      bodies.add(expectContent());
    }
    return bodies;
  }

  private Frame next() {
    socket.runUntil(
        () -> received.addAll(Frame.takeFrom(socket)) || !received.isEmpty() || !socket.isOpen());
    assertThat(received).as("the frames before the socket closed").isNotEmpty();
    return received.remove();
  }

  /** Takes the frames that have been sent so far, without waiting. */
  List<Frame> takeUnread() {
    socket.runReadyTasks();
    received.addAll(Frame.takeFrom(socket));
    List<Frame> unread = List.copyOf(received);
    received.clear();
    return unread;
  }

  /** Waits until the socket is closed and the session has released all that it held. */
  void awaitEnd() {
    socket.runUntil(connection.ended()::isDone);
  }

  void hangUp() {
    socket.close().syncUninterruptibly();
    awaitEnd();
  }
}
