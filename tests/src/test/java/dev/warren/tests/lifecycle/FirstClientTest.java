package dev.warren.tests.lifecycle;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@WarrenOnly
class FirstClientTest {
  private static final int METHOD_FRAME = 1;
  private static final long RETRY_NS = 200_000;

  @Test
  @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aClientThatComesTheInstantThePortOpensIsServed(WarrenProcess warren) throws Exception {
    try (Socket socket = firstToConnect(warren.launch())) {
      socket.setSoTimeout((int) Waiting.PATIENCE.toMillis());
      socket.getOutputStream().write("AMQP\0\0\11\1".getBytes(US_ASCII));

      assertThat(socket.getInputStream().read()).isEqualTo(METHOD_FRAME);
    }
  }

  private static Socket firstToConnect(WarrenProcess warren) throws IOException {
    while (true) {
      Socket socket = new Socket();
      try {
        socket.setReuseAddress(true);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), warren.port()));
        // After enough tries, TCP connects a socket to itself.
        if (socket.getLocalPort() != warren.port()) {
          return socket;
        }
      } catch (ConnectException notYet) {
        assertThat(warren.isAlive()).isTrue();
        LockSupport.parkNanos(RETRY_NS);
      }
      socket.close();
    }
  }
}
