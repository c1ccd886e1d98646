package dev.warren.tests.tls;

import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.WarrenOnly;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

@WarrenOnly
class ProxyProtocolTest extends OverTls {
  /** Version 2, for TCP from 192.0.2.8:4000 to 192.0.2.1:5671. */
  private static final byte[] BINARY =
      HexFormat.of().parseHex("0d0a0d0a000d0a515549540a" + "2111000c" + "c0000208c00002010fa01627");

  private static final byte[] LOCAL = text("TCP4 127.0.0.1 127.0.0.1 4000 5672");

  private static byte[] text(String addresses) {
    return ("PROXY " + addresses + "\r\n").getBytes(UTF_8);
  }

  @Test
  void theHeaderNamesTheClientOnEveryPort() throws Exception {
    warren.withSettings("proxy_protocol = true", "management.tcp.proxy_protocol = true").start();

    try (var client = new RawClient(warren.broker())) {
      client.write(LOCAL);
      client.greet();
      assertThat(client.logIn().getChannelMax()).isPositive();
    }
    for (byte[] header :
        List.of(
            text("TCP4 192.0.2.7 192.0.2.1 4000 5672"),
            text("TCP6 2001:db8::7 2001:db8::1 4000 5672"),
            BINARY,
            text("UNKNOWN"))) {
      try (var client = new RawClient(warren.broker())) {
        client.write(header);
        client.greet();
        client.authenticate("PLAIN", "\0guest\0guest");
        client.awaitEnd();
      }
    }
    assertThat(warren.output())
        .contains("192.0.2.7:4000 -> 192.0.2.1:5672", "192.0.2.8:4000", "2001:db8:");
    assertThat(
            warren
                .output()
                .lines()
                .filter(line -> line.contains("[warning]") && line.contains("only from localhost")))
        .hasSize(4);

    try (var plain = new Socket(InetAddress.getLoopbackAddress(), port)) {
      plain.getOutputStream().write(BINARY);
      try (Socket tls =
          context(null).getSocketFactory().createSocket(plain, "127.0.0.1", port, true)) {
        tls.getOutputStream().write("AMQP\0\0\11\1".getBytes(UTF_8));
        assertThat(tls.getInputStream().read()).as("a method frame").isEqualTo(1);
      }
    }
    assertThatIOException().isThrownBy(warren::connect);
    assertThatIOException().isThrownBy(client(null)::newConnection);
    eventually(() -> assertThat(warren.output()).contains("sent no valid PROXY header"));

    assertThat(whoami(LOCAL, "guest")).startsWith("HTTP/1.1 200");
    assertThat(whoami(BINARY, "guest")).contains("only log in via localhost");
    assertThat(whoami(text("TCP4 nonsense"), "guest")).isEmpty();
    for (int guess = 0; guess < 10; guess++) {
      assertThat(whoami(BINARY, "guess" + guess)).startsWith("HTTP/1.1 401");
    }
    assertThat(whoami(BINARY, "guest")).startsWith("HTTP/1.1 429");
    assertThat(whoami(LOCAL, "guest")).startsWith("HTTP/1.1 200");
  }

  private String whoami(byte[] header, String password) throws IOException {
    String login = Base64.getEncoder().encodeToString(("guest:" + password).getBytes(UTF_8));
    var request = new ByteArrayOutputStream();
    request.writeBytes(header);
    request.writeBytes(
        ("GET /api/whoami HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\nauthorization: Basic "
                + login
                + "\r\n\r\n")
            .getBytes(UTF_8));
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), warren.api().base().getPort())) {
      request.writeTo(socket.getOutputStream());
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
