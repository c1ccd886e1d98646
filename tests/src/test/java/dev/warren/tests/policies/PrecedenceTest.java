package dev.warren.tests.policies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which of an argument and a policy a queue obeys. The values are those of RabbitMQ 4.2. */
@WarrenOnly
class PrecedenceTest extends BrokerTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      stream  | max-length-bytes     | 100            | {"max-length-bytes": 900}                  | 900
      stream  | max-length-bytes     | 900            | {"max-length-bytes": 100}                  | 100
      stream  | max-age              | 1h             | {"max-age": "7D"}                          | 7D
      stream  | max-length-bytes     | 900            | {"max-length-bytes": 1, "message-ttl": 5}  | 900
      quorum  | max-length-bytes     | 900            | {"max-length-bytes": 1, "max-age": "1h"}   | 900
      classic | max-length-bytes     | 900            | {"max-length-bytes": 1, "max-age": "1h"}   | 900
      classic | max-length           | 1              | {"max-length": 9}                          | 1
      quorum  | max-length           | 9              | {"max-length": 1}                          | 1
      classic | message-ttl          | 9              | {"message-ttl": 1}                         | 1
      quorum  | expires              | 600000         | {"expires": 900000}                        | 600000
      quorum  | delivery-limit       | -1             | {"delivery-limit": 50}                     | 50
      quorum  | delivery-limit       | 3              | {"delivery-limit": -1}                     | 3
      quorum  | consumer-timeout     | 900000         | {"consumer-timeout": 600000}               | 600000
      classic | dead-letter-exchange | own            | {"dead-letter-exchange": "other"}          | own
      quorum  | dead-letter-exchange | own            | {"dead-letter-exchange": "other"}          | own
      classic | overflow             | reject-publish | {"overflow": "drop-head", "max-length": 1} | reject-publish
      quorum  | overflow             | reject-publish | {"overflow": "drop-head", "max-length": 1} | drop-head
      """)
  void obeys(String type, String key, String argument, String policy, String obeyed, Api api)
      throws Exception {
    Object value = argument.matches("-?[0-9]+") ? Long.valueOf(argument) : argument;
    String queue = queue(Map.of("x-queue-type", type, "x-" + key, value));
    api.put(
            "/api/policies/%2F/" + queue,
            "{\"pattern\": \"%s\", \"definition\": %s}".formatted(queue, policy))
        .expect(201);

    assertThat(api.read("/api/queues/%2F/" + queue).at("/effective_settings/" + key).asText())
        .isEqualTo(obeyed);
    api.delete("/api/policies/%2F/" + queue).expect(204);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      classic | queues         | {"max-length-bytes": 1, "delivery-limit": 5}                    | false
      classic | all            | {"message-ttl": 1, "dead-letter-strategy": "at-least-once"}     | false
      quorum  | all            | {"max-length": 1, "queue-mode": "lazy"}                         | false
      quorum  | all            | {"expires": 900000, "ha-mode": "all"}                           | false
      stream  | all            | {"max-age": "1h", "ha-mode": "all"}                             | false
      classic | classic_queues | {"max-length-bytes": 1, "delivery-limit": 5}                    | true
      classic | all            | {"dead-letter-exchange": "other", "delivery-limit": 5}          | true
      classic | all            | {"max-length": 1, "ha-mode": "all"}                             | true
      quorum  | all            | {"max-length": 1, "delivery-limit": 5}                          | true
      """)
  void aPolicyThatRabbitMqPassesOverRemovesNothingUnlessItNamesTheType(
      String type, String applyTo, String policy, boolean applies, Api api) throws Exception {
    String queue = queue(Map.of("x-queue-type", type));
    api.put(
            "/api/policies/%2F/" + queue,
            "{\"pattern\": \"%s\", \"apply-to\": \"%s\", \"definition\": %s}"
                .formatted(queue, applyTo, policy))
        .expect(201);

    assertThat(api.read("/api/queues/%2F/" + queue).path("effective_policy_definition").isEmpty())
        .isEqualTo(!applies);
    api.delete("/api/policies/%2F/" + queue).expect(204);
  }
}
