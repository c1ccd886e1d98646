package dev.warren.tests.harness;

import static dev.warren.tests.harness.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Method;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** A bare socket to a broker, for what a proper client would refuse to send or would hide. */
public final class RawClient implements AutoCloseable {
  public static final int CHANNEL_MAX = 2047;
  public static final int FRAME_MAX = 131_072;

  private final ConnectionFactory target;
  private final Socket socket;
  private final DataInputStream in;

  /** Connects and sends nothing. */
  public RawClient(Broker broker) throws IOException {
    target = broker.factory();
    socket = new Socket(target.getHost(), target.getPort());
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) PATIENCE.toMillis());
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  /** Connects with the default tuning and no heartbeats, and opens channel 1. */
  public static RawClient open(Broker broker) throws IOException {
    return open(broker, CHANNEL_MAX, FRAME_MAX, 0);
  }

  public static RawClient open(Broker broker, int channelMax, int frameMax, int heartbeat)
      throws IOException {
    var client = new RawClient(broker);
    client.greet();
    client.logIn();
    client.tune(channelMax, frameMax, heartbeat);
    client.openVhost();
    client.expect(AMQP.Connection.OpenOk.class);
    client.openChannel(1);
    return client;
  }

  public AMQP.Connection.Start greet() throws IOException {
    write(new byte[] {'A', 'M', 'Q', 'P', 0, 0, 9, 1});
    return expect(AMQP.Connection.Start.class);
  }

  /** Logs in with PLAIN, as a client that has no capabilities. */
  public AMQP.Connection.Tune logIn() throws IOException {
    authenticate("PLAIN", "\0" + target.getUsername() + "\0" + target.getPassword());
    return expect(AMQP.Connection.Tune.class);
  }

  public void authenticate(String mechanism, String response) throws IOException {
    send(
        0,
        new AMQP.Connection.StartOk.Builder()
            .clientProperties(Map.of())
            .mechanism(mechanism)
            .response(response)
            .build());
  }

  public void tune(int channelMax, int frameMax, int heartbeat) throws IOException {
    send(
        0,
        new AMQP.Connection.TuneOk.Builder()
            .channelMax(channelMax)
            .frameMax(frameMax)
            .heartbeat(heartbeat)
            .build());
  }

  public void openVhost() throws IOException {
    send(0, new AMQP.Connection.Open.Builder().virtualHost(target.getVirtualHost()).build());
  }

  public void openChannel(int channel) throws IOException {
    send(channel, new AMQP.Channel.Open.Builder().build());
    expect(AMQP.Channel.OpenOk.class);
  }

  /** Sends {@code basic.publish} to a queue, and none of the content that must follow. */
  public void beginPublish(int channel, String queue) throws IOException {
    send(channel, new AMQP.Basic.Publish.Builder().routingKey(queue).build());
  }

  public void send(int channel, Method method) throws IOException {
    send(RawFrame.method(channel, method));
  }

  public void send(RawFrame... frames) throws IOException {
    for (RawFrame frame : frames) {
      write(frame.encode());
    }
  }

  public void write(byte[] data) throws IOException {
    socket.getOutputStream().write(data);
  }

  public RawFrame readFrame() throws IOException {
    int type = in.readUnsignedByte();
    int channel = in.readUnsignedShort();
    byte[] payload = in.readNBytes(in.readInt());
    assertThat(in.readUnsignedByte()).as("frame end").isEqualTo(AMQP.FRAME_END);
    return RawFrame.of(type, channel, payload);
  }

  /** Reads the next frame that is no heartbeat, which must be this method. */
  public <M extends Method> M expect(Class<M> expected) throws IOException {
    Instant deadline = Instant.now().plus(PATIENCE);
    RawFrame frame = readFrame();
    while (frame.type() == AMQP.FRAME_HEARTBEAT && Instant.now().isBefore(deadline)) {
      frame = readFrame();
    }
    Method method = frame.asMethod();
    assertThat(method).isInstanceOf(expected);
    return expected.cast(method);
  }

  public Refusal readRefusal() throws IOException {
    return Refusal.from(expect(Method.class));
  }

  /** Waits for the broker to end the connection, and returns its close if it sent one first. */
  public Optional<Refusal> awaitEnd() throws IOException {
    try {
      return Optional.of(readRefusal());
    } catch (EOFException | SocketException dropped) {
      return Optional.empty();
    }
  }

  public byte[] read(int count) throws IOException {
    return in.readNBytes(count);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
