package dev.warren.tests.shovels;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.rabbitmq.client.AMQP;
import dev.warren.tests.harness.LoopbackListener;
import dev.warren.tests.harness.RawFrame;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A relay that makes a Warren look like RabbitMQ to a link. It hides that the broker numbers
 * messages, and notes the AMQP 1.0 connections with which a link keeps a queue from expiring.
 */
public final class ForeignBroker implements AutoCloseable {
  private static final int BASIC_ACK = 60 << 16 | 80;
  private static final String SASL_HEADER = "AMQP\3\1\0\0";
  private static final Pattern QUEUE_ADDRESS = Pattern.compile("/queues/test-\\p{XDigit}+");

  private final int target;
  private final LoopbackListener listener = new LoopbackListener();

  private final AtomicInteger connections = new AtomicInteger();
  private final Map<Socket, String> receivers = new ConcurrentHashMap<>();
  private volatile boolean down;
  private volatile boolean confirms = true;

  public ForeignBroker(int target) throws IOException {
    this.target = target;
    listener.start(this::serve);
  }

  public int port() {
    return listener.port();
  }

  public String uri() {
    return TestShovel.uri(port());
  }

  /** How many connections it has relayed so far. */
  public int connections() {
    return connections.get();
  }

  /** The addresses that open AMQP 1.0 connections have attached to. */
  public List<String> idleReceivers() {
    return List.copyOf(receivers.values());
  }

  /** While it is down it cuts every connection. */
  public void setDown(boolean isDown) {
    down = isDown;
    if (isDown) {
      listener.cut();
    }
  }

  /** Without confirms, heartbeats and all other frames still pass. */
  public void setConfirms(boolean passed) {
    confirms = passed;
  }

  private void serve(Socket client) {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
      byte[] header = down ? new byte[0] : client.getInputStream().readNBytes(8);
      if (new String(header, ISO_8859_1).equals(SASL_HEADER)) {
        relayReceiver(client, server);
      } else if (!down) {
        connections.incrementAndGet();
        server.getOutputStream().write(header);
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        LoopbackListener.background(() -> relayFrames(server, client));
        client.getInputStream().transferTo(server.getOutputStream());
      }
    } catch (IOException ended) {
      // Either side may go at any moment.
    }
  }

  private void relayReceiver(Socket client, Socket server) throws IOException {
    server.getOutputStream().write(SASL_HEADER.getBytes(ISO_8859_1));
    LoopbackListener.background(
        () -> {
          try {
            server.getInputStream().transferTo(client.getOutputStream());
          } catch (IOException ended) {
            listener.close(client);
          }
        });
    try {
      StringBuilder sent = new StringBuilder();
      byte[] bytes = new byte[1024];
      for (int count; (count = client.getInputStream().read(bytes)) >= 0; ) {
        server.getOutputStream().write(bytes, 0, count);
        Matcher address =
            QUEUE_ADDRESS.matcher(sent.append(new String(bytes, 0, count, ISO_8859_1)));
        if (address.find()) {
          receivers.put(client, address.group());
        }
      }
    } finally {
      receivers.remove(client);
    }
  }

  private void relayFrames(Socket server, Socket client) {
    try {
      DataInputStream in = new DataInputStream(new BufferedInputStream(server.getInputStream()));
      while (true) {
        int type = in.readUnsignedByte();
        int channel = in.readUnsignedShort();
        byte[] payload = in.readNBytes(in.readInt());
        in.readByte();
        if (channel == 0) {
          payload =
              new String(payload, ISO_8859_1)
                  .replace("warren_numbered", "nobody_numbered")
                  .getBytes(ISO_8859_1);
        }
        if (confirms
            || type != AMQP.FRAME_METHOD
            || ByteBuffer.wrap(payload).getInt() != BASIC_ACK) {
          client.getOutputStream().write(RawFrame.of(type, channel, payload).encode());
        }
      }
    } catch (IOException ended) {
      listener.close(client);
    }
  }

  @Override
  public void close() throws IOException {
    down = true;
    listener.close();
  }
}
