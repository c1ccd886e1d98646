package dev.warren.launcher.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.Broker;
import dev.warren.broker.json.Document;
import dev.warren.broker.node.BrokerOptions;
import dev.warren.broker.node.ClientLimits;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.NodeRules;
import dev.warren.codec.ConnectionMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Frames;
import dev.warren.codec.Octets;
import dev.warren.federation.mesh.Mesh;
import dev.warren.management.definitions.Import;
import dev.warren.queues.definition.QueueType;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Sends the input to a whole broker, in a new virtual host. It must answer in sound frames, log no
 * error, and let the connection go.
 *
 * <p>The first byte says how. After 0 the rest is sent as it is, and after 1 behind a login. After
 * any other it is cut into frames at each end marker: a type, a channel and a payload.
 */
public final class ConnectionFuzzer {
  private static final String DEFINITIONS =
      """
      {"vhosts": [{"name": "v"}],
       "users": [{"name": "u", "password_hash": "c2FsdL2wG2TidsiCoNZJHEJE/0uz3dsFfzxSbQMu4y+wHjpy"}],
       "permissions": [{"vhost": "v", "user": "u", "configure": ".*", "write": ".*", "read": ".*"}]}
      """;

  private static final Logger LOG = Logger.getLogger("");
  private static final List<Throwable> FAULTS = new CopyOnWriteArrayList<>();
  private static final Handler ERRORS =
      new Handler() {
        @Override
        public void publish(LogRecord record) {
          // Netty only warns of a task that throws.
          if (record.getLevel().equals(Level.SEVERE) || record.getThrown() != null) {
            FAULTS.add(new AssertionError(record.getMessage(), record.getThrown()));
          }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
      };

  private static Scratch scratch;
  private static Broker broker;
  private static PipedServer server;

  private ConnectionFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    if (input.length > 0) {
      converse(request(input), new Amqp091Replies(), Byte.toUnsignedInt(input[0]) > 1);
    }
  }

  /**
   * The request may log in to the virtual host {@code v} as {@code u}, with the password {@code p}.
   */
  static void converse(ByteBuf request, Replies replies, boolean awaitsClose) throws Exception {
    if (broker == null) {
      start();
    }
    Document definitions = Document.parse("definitions", DEFINITIONS.getBytes(UTF_8));
    Import.check(broker.topology(), NodeRules.of(QueueType.CLASSIC), List.of(definitions))
        .commit(broker.services())
        .join();
    FAULTS.clear();
    server.converse(request, replies, awaitsClose);
    broker.topologyLog().commit(List.of(new Change.RemoveVhost("v"))).join();
    assertThat(FAULTS).isEmpty();
  }

  private static ByteBuf request(byte[] input) {
    ByteBuf out = Unpooled.buffer();
    int mode = Byte.toUnsignedInt(input[0]);
    if (mode > 0) {
      out.writeLong(Frames.PROTOCOL_HEADER);
      Frames.writeMethod(
          out, 0, new ConnectionMethod.StartOk(FieldTable.EMPTY, "PLAIN", Octets.of("\0u\0p"), ""));
      Frames.writeMethod(out, 0, new ConnectionMethod.TuneOk(8, Frames.MIN_FRAME_SIZE, 0));
      Frames.writeMethod(out, 0, new ConnectionMethod.Open("v"));
    }
    if (mode <= 1) {
      return out.writeBytes(input, 1, input.length - 1);
    }
    for (String frame : new String(input, 1, input.length - 1, ISO_8859_1).split("\\xCE", -1)) {
      if (frame.length() >= 2) {
        out.writeByte(frame.charAt(0)).writeShort(frame.charAt(1)).writeInt(frame.length() - 2);
        out.writeCharSequence(frame.substring(2), ISO_8859_1);
        out.writeByte(Frames.END);
      }
    }
    Frames.writeMethod(out, 0, new ConnectionMethod.Close(200, "", 0, 0));
    return out;
  }

  private static void start() throws IOException {
    LOG.addHandler(ERRORS);
    scratch = Scratch.create();
    var limits = new ClientLimits(1 << 20, 600_000, QueueType.CLASSIC);
    var options = new BrokerOptions("fuzz", scratch.path(), 2, limits, 0, Long.MAX_VALUE);
    broker = Broker.open(options, FAULTS::add);
    new Mesh(broker).site().configure("here", "^md");
    server = new PipedServer(broker);
  }

  public static void fuzzerTearDown() throws IOException {
    if (broker != null) {
      server.close();
      broker.close();
      scratch.close();
      LOG.removeHandler(ERRORS);
      broker = null;
    }
  }
}
