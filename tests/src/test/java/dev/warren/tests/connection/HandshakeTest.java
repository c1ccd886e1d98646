package dev.warren.tests.connection;

import static dev.warren.tests.harness.Messages.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Method;
import com.rabbitmq.client.ShutdownSignalException;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandshakeTest extends BrokerTest {
  @Test
  void announcesRabbitMqAndItsCapabilities() throws Exception {
    try (var raw = new RawClient(broker)) {
      AMQP.Connection.Start start = raw.greet();

      assertThat(List.of(start.getVersionMajor(), start.getVersionMinor())).containsExactly(0, 9);
      assertThat(start.getMechanisms().toString().split(" ")).contains("PLAIN", "AMQPLAIN");
      assertThat(start.getLocales()).hasToString("en_US");
      Map<String, Object> properties = start.getServerProperties();
      assertThat(properties.get("product")).hasToString("RabbitMQ");
      assertThat(properties.get("version")).asString().startsWith("4.2.");
      assertThat(properties).containsKeys("cluster_name", "platform");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "publisher_confirms",
        "exchange_exchange_bindings",
        "basic.nack",
        "consumer_cancel_notify",
        "authentication_failure_close",
        "per_consumer_qos"
      })
  void announcesCapability(String name) {
    var capabilities = (Map<?, ?>) connection.getServerProperties().get("capabilities");

    assertThat(capabilities.get(name)).isEqualTo(true);
  }

  @Test
  @WarrenOnly
  void givesItsOwnNameBesideTheCompatibilityLevel() {
    Map<String, Object> properties = connection.getServerProperties();

    assertThat(properties.get("version")).hasToString("4.2.0");
    assertThat(properties.toString()).containsIgnoringCase("warren");
  }

  @Test
  void answersAnotherRevisionWithItsOwn() throws Exception {
    try (var raw = new RawClient(broker)) {
      raw.write(new byte[] {'A', 'M', 'Q', 'P', 0, 0, 9, 2});

      assertThat(raw.read(8)).containsExactly('A', 'M', 'Q', 'P', 0, 0, 9, 1);
      assertThat(raw.awaitEnd()).isEmpty();
    }
  }

  @Test
  void answersAnotherProtocolWithAnAmqpHeader() throws Exception {
    try (var raw = new RawClient(broker)) {
      raw.write(bytes("GET / HTTP/1.1\r\n\r\n"));

      assertThat(raw.read(8)).hasSize(8).startsWith(bytes("AMQP"));
      assertThat(raw.awaitEnd()).isEmpty();
    }
  }

  @Test
  void acceptsTheHeaderOfAmqp09() throws Exception {
    try (var raw = new RawClient(broker)) {
      raw.write(new byte[] {'A', 'M', 'Q', 'P', 1, 1, 0, 9});

      assertThat(raw.expect(AMQP.Connection.Start.class).getVersionMinor()).isEqualTo(9);
    }
  }

  @Test
  void refusesAnUnknownVhost() {
    ConnectionFactory factory = broker.factory();
    factory.setVirtualHost("nowhere");

    IOException failure = catchThrowableOfType(IOException.class, () -> connect(factory));

    assertThat(Refusal.from(((ShutdownSignalException) failure.getCause()).getReason()))
        .isEqualTo(Refusal.ofConnection(530, "NOT_ALLOWED - vhost nowhere not found"));
  }

  @Test
  void opensNoVhostBeforeLogin() throws Exception {
    try (var raw = new RawClient(broker)) {
      raw.greet();
      raw.openVhost();

      assertThat(raw.awaitEnd().stream()).allMatch(refusal -> refusal.code() >= 500);
    }
  }

  @Test
  void opensNoChannelBeforeTheVhost() throws Exception {
    try (var raw = new RawClient(broker)) {
      raw.greet();
      raw.logIn();
      raw.tune(RawClient.CHANNEL_MAX, RawClient.FRAME_MAX, 0);
      raw.send(1, new AMQP.Channel.Open.Builder().build());

      assertThat(raw.readRefusal())
          .isEqualTo(
              Refusal.ofConnection(505, "UNEXPECTED_FRAME - type 1, all octets = <<0,20,0,10,0>>"));
    }
  }

  @Test
  void refusesASecondOpen() throws Exception {
    try (var raw = RawClient.open(broker)) {
      raw.openVhost();

      assertThat(raw.readRefusal())
          .isEqualTo(
              Refusal.ofConnection(
                  504, "CHANNEL_ERROR - unexpected method in connection state running"));
    }
  }

  @Test
  void answersClose() throws Exception {
    try (var raw = RawClient.open(broker)) {
      raw.send(0, new AMQP.Connection.Close.Builder().replyCode(200).replyText("bye").build());

      assertThat(raw.expect(Method.class)).isInstanceOf(AMQP.Connection.CloseOk.class);
    }
  }
}
