package dev.warren.tests.access;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.SharedBroker;
import dev.warren.tests.harness.WarrenOnly;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@WarrenOnly
@ExtendWith(SharedBroker.class)
class PlainErrorsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          PUT | queues/%2F/plain | {"arguments": {"x-message-ttl": -1}} | {value_negative,-1} | -1 is negative, and must not be
          PUT | queues/%2F/plain | {"arguments": {"x-expires": 0}} | {value_zero,0} | must be more than 0
          PUT | queues/%2F/plain | {"arguments": {"x-max-priority": 300}} | {max_value_exceeded,300} | 300 is too large
          PUT | queues/%2F/plain | {"arguments": {"x-max-length": "ten"}} | got longstr" | must be a whole number
          PUT | queues/%2F/plain | {"arguments": {"x-overflow": true}} | {unacceptable_type,bool} | cannot be of type 'bool'
          PUT | queues/%2F/plain | {"arguments": {"x-overflow": "x"}} | invalid_overflow | or reject-publish-dlx
          PUT | queues/%2F/plain | {"arguments": {"x-queue-mode": "x"}} | mode 'x'" | ': unsupported queue mode 'x'
          PUT | queues/%2F/plain | {"arguments": {"x-dead-letter-routing-key": "k"}} | no_dlx_defined | needs x-dead-letter-exchange too
          PUT | queues/%2F/plain | {"durable": true, "arguments": {"x-queue-type": "stream", "x-expires": 9}} | rabbit_stream_queue | of type stream
          PUT | queues/nowhere/plain | {} | vhost_not_found | no such vhost
          PUT | users/plain | {} | tags_not_present | though it may be empty
          POST | definitions | {"queues": [{"vhost": "/", "name": "plain", "arguments": {"x-max-age": "x"}}]} | invalid_max_age | such as 7D
          POST | bindings/%2F/e/amq.headers/e/amq.topic | {"arguments": {"x-match": "é"}} | any-with-x | ; expected all, any, all-with-x, or any-with-x
          POST | exchanges/%2F/amq.topic/publish | {"routing_key": "", "payload": "", "payload_encoding": "string", "properties": {"expiration": "5s"}} | {leftover_string,"s"} | number of milliseconds
          """)
  void theReasonIsRabbitMqsAndTheMessageIsInWords(
      String method, String path, String body, String reason, String message, Api api) {
    JsonNode error = api.send(method, "/api/" + path, body).json();

    assertThat(error.path("reason").asText()).endsWith(reason);
    assertThat(error.path("message").asText()).endsWith(message).doesNotContain("{", "<<", "_");
  }
}
