package dev.warren.tests.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.LongString;
import com.rabbitmq.client.SaslMechanism;
import com.rabbitmq.client.impl.LongStringHelper;
import com.rabbitmq.client.impl.ValueWriter;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.RawClient;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoginTest extends BrokerTest {
  @Test
  void acceptsAmqplain() throws Exception {
    assertThat(connect(amqplain()).createChannel().isOpen()).isTrue();
  }

  @Test
  void refusesAWrongPassword() {
    ConnectionFactory factory = broker.factory();
    factory.setPassword("wrong");

    assertLoginRefused(factory, "PLAIN");
  }

  @Test
  void refusesAWrongAmqplainPassword() {
    ConnectionFactory factory = amqplain();
    factory.setPassword("wrong");

    assertLoginRefused(factory, "AMQPLAIN");
  }

  @Test
  void refusesAnUnknownUserInTheSameWords() {
    ConnectionFactory factory = broker.factory();
    factory.setUsername(uniqueName());

    assertLoginRefused(factory, "PLAIN");
  }

  @Test
  void hangsUpOnAClientThatCannotTakeARefusal() throws Exception {
    try (var raw = new RawClient(broker)) {
      raw.greet();
      raw.authenticate("PLAIN", "\0guest\0wrong");

      assertThat(raw.awaitEnd()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"NO-SUCH-MECHANISM, secret", "PLAIN, no separators"})
  void endsALoginThatItCannotRead(String mechanism, String response) throws Exception {
    try (var raw = new RawClient(broker)) {
      raw.greet();
      raw.authenticate(mechanism, response);

      assertThat(raw.awaitEnd().stream()).allMatch(refusal -> refusal.code() >= 400);
    }
  }

  private void assertLoginRefused(ConnectionFactory factory, String mechanism) {
    assertThatThrownBy(() -> connect(factory))
        .isInstanceOf(AuthenticationFailureException.class)
        .hasMessage(
            "ACCESS_REFUSED - Login was refused using authentication mechanism %s. For details see the broker logfile.",
            mechanism);
  }

  private ConnectionFactory amqplain() {
    ConnectionFactory factory = broker.factory();
    factory.setSaslConfig(offered -> new Amqplain());
    return factory;
  }

  /** The response is a field table without its length. */
  private static final class Amqplain implements SaslMechanism {
    @Override
    public String getName() {
      return "AMQPLAIN";
    }

    @Override
    public LongString handleChallenge(LongString challenge, String user, String password) {
      var table = new ByteArrayOutputStream();
      try {
        new ValueWriter(new DataOutputStream(table))
            .writeTable(Map.of("LOGIN", user, "PASSWORD", password));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return LongStringHelper.asLongString(
          Arrays.copyOfRange(table.toByteArray(), 4, table.size()));
    }
  }
}
