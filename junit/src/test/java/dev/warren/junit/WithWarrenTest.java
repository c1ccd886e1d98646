package dev.warren.junit;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@WithWarren
class WithWarrenTest {
  static WarrenBroker inStaticField;
  WarrenBroker inField;

  @Test
  void servesAMessage(WarrenBroker warren) throws Exception {
    try (Connection connection = connect(warren.amqpUri())) {
      Channel channel = connection.createChannel();
      String queue = channel.queueDeclare().getQueue();
      channel.basicPublish("", queue, null, new byte[] {7});
      assertThat(channel.basicGet(queue, true).getBody()).containsExactly(7);
    }
  }

  @Test
  void servesTheApi(WarrenBroker warren) throws Exception {
    var request =
        HttpRequest.newBuilder(URI.create(warren.managementUrl() + "/api/whoami"))
            .header("Authorization", "Basic Z3Vlc3Q6Z3Vlc3Q=")
            .build();
    assertThat(HttpClient.newHttpClient().send(request, BodyHandlers.ofString()).body())
        .contains("administrator");
  }

  @Test
  void addsNoClassOfTheBrokerToTheClassPath() {
    assertThat(getClass().getResource("/dev/warren/launcher/Warren.class")).isNull();
    assertThat(getClass().getResource("/io/vertx/core/Vertx.class")).isNull();
  }

  @Nested
  class WithoutTheAnnotation {
    @Test
    void sharesTheOuterBroker(WarrenBroker warren) {
      assertThat(warren).isSameAs(inStaticField).isSameAs(inField);
    }
  }

  @Nested
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  @WithWarren(settings = "channel_max = 17", definitions = "hr.json")
  class WithItsOwn {
    private final WarrenBroker own;

    WithItsOwn(WarrenBroker own) {
      this.own = own;
    }

    @Test
    void takesSettingsAndKeepsGuest() throws Exception {
      assertThat(own.port()).isNotEqualTo(inStaticField.port());
      try (Connection connection = connect(own.amqpUri())) {
        assertThat(connection.getChannelMax()).isEqualTo(17);
        assertThat(connection.createChannel().messageCount("employees")).isZero();
      }
    }

    @Test
    void escapesALoginFromTheDefinitions() throws Exception {
      try (Connection connection = connect(own.amqpUri("pay@roll", "p/w d", "h r"))) {
        assertThat(connection.createChannel().messageCount("salaries")).isZero();
      }
    }
  }

  private static Connection connect(String uri) throws Exception {
    var factory = new ConnectionFactory();
    factory.setUri(uri);
    return factory.newConnection();
  }
}
