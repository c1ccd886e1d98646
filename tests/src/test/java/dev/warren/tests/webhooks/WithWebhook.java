package dev.warren.tests.webhooks;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test with an endpoint, and one webhook on the shared broker. */
@WarrenOnly
abstract class WithWebhook extends BrokerTest {
  static final String QUICK = "'retry-backoff': 10, 'retry-backoff-max': 40";

  Api api;
  MockEndpoint endpoint;
  TestWebhook hook;

  @BeforeEach
  void prepare(Api shared) throws IOException {
    api = shared;
    endpoint = new MockEndpoint();
    hook = new TestWebhook(api, queueName());
  }

  @AfterEach
  void remove() {
    hook.close();
    endpoint.close();
  }

  /** Declares the webhook's queue. */
  String declare(Map<String, Object> arguments) throws IOException {
    return channel.queueDeclare(hook.queue(), true, false, false, arguments).getQueue();
  }
}
