package dev.warren.tests.streams;

import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whose a consumer's name is, and what it is told of records that retention took from it. */
@WarrenOnly
class NamedConsumersTest {
  private static final String STREAM = "/api/queues/%2F/employees";
  private static final Map<String, Object> PAYROLL =
      Map.of("x-consumer-name", "payroll", "x-stream-offset", "first");

  private static Connection connectAs(WarrenProcess warren, String user) throws Exception {
    warren.api().put("/api/users/" + user, "{\"password\":\"pw\",\"tags\":\"management\"}");
    warren
        .api()
        .put(
            "/api/permissions/%2F/" + user,
            "{\"configure\":\".*\",\"write\":\".*\",\"read\":\".*\"}");
    ConnectionFactory factory = warren.broker().factory();
    factory.setUsername(user);
    factory.setPassword("pw");
    return factory.newConnection();
  }

  private static Object missedBefore(Delivery record) {
    return record.getProperties().getHeaders().get("x-stream-missed");
  }

  @Test
  void aNameBelongsToItsUserUntilAnAdministratorReassignsIt(WarrenProcess warren) throws Exception {
    warren.start();
    try (Connection owner = connectAs(warren, "hr")) {
      owner.createChannel().queueDeclare("employees", true, false, false, Streams.PLAIN);
      Streams.read(owner, "employees", 1, PAYROLL);
    }
    warren.kill();
    warren.start();
    try (Connection owner = connectAs(warren, "hr");
        Connection other = connectAs(warren, "crm")) {
      assertThatThrownBy(() -> Streams.read(other, "employees", 1, PAYROLL))
          .hasStackTraceContaining("403")
          .hasStackTraceContaining("belongs to another user");
      Api crm = warren.api().as("crm", "pw");
      String place = STREAM + "/consumers/payroll";
      assertThat(crm.put(place, "{\"offset\":0}").reason()).contains("belongs to another user");
      assertThat(crm.delete(place).reason()).contains("belongs to another user");
      crm.put(place, "{\"user\":\"crm\"}").expect(401);
      warren.api().as("hr", "pw").put(place, "{\"offset\":0}").expect(204);
      Inbox former = Streams.read(owner, "employees", 1, PAYROLL);

      warren.api().put(place, "{\"user\":\"crm\"}").expect(204);

      eventually().until(former::wasCancelledByBroker);
      Inbox present = Streams.read(other, "employees", 1, PAYROLL);
      send(owner.createChannel(), "employees", "hired");
      assertThat(present.nextBodies(1)).containsExactly("hired");
      assertThat(warren.api().read(STREAM + "/stream").at("/consumers/0/user").asText())
          .isEqualTo("crm");
    }
  }

  @ParameterizedTest
  @CsvSource({"false, 4, 7=f", "true, 3, 8=e"})
  void aConsumerIsToldWhatRetentionRemovedUntilItAcknowledgesThat(
      boolean keyed, long missed, String next, WarrenProcess warren) throws Exception {
    try (Connection connection = warren.start().connect()) {
      Channel channel = connection.createChannel();
      // Only the newest record stays, and the newest of each key.
      channel.queueDeclare(
          "employees",
          true,
          false,
          false,
          Streams.with(keyed ? Streams.KEYED : Streams.PLAIN, "x-max-length-bytes", 1));
      Streams.put(channel, "employees", "7=before its time", "7=a");
      Inbox first = Streams.read(connection, "employees", 1, PAYROLL);
      Delivery record = first.next();
      assertThat(missedBefore(record)).isNull();
      Streams.ack(first, record);
      first.getChannel().close();
      Streams.put(channel, "employees", "7=b", "7=c", "7=d", "8=e", "7=f");
    }
    warren.terminate();
    try (Connection connection = warren.start().connect()) {
      assertThat(warren.api().read(STREAM).path("missed").asLong()).isEqualTo(missed);
      Streams.read(connection, "employees", 1, PAYROLL).getChannel().close();
      Inbox again = Streams.read(connection, "employees", 1, PAYROLL);
      Delivery told = again.next();
      assertThat(text(told.getBody())).isEqualTo(next);
      assertThat(missedBefore(told)).isEqualTo(missed);
      Streams.ack(again, told);
      if (!keyed) {
        Streams.put(connection.createChannel(), "employees", "7=g");
      }
      assertThat(missedBefore(again.next())).isNull();
      assertThat(warren.api().read(STREAM + "/stream").at("/consumers/0/missed").asLong())
          .isEqualTo(missed);
    }
  }
}
