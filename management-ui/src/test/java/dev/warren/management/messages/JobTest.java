package dev.warren.management.messages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.topology.Refusals;
import dev.warren.queues.definition.QueueDefinition;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class JobTest {
  private static String errorOf(Throwable failure) {
    Job job = new Job("move", QueueDefinition.parked("/"), "to", "guest");
    job.end(new CompletionException(failure));
    assertThat(job.json().path("state").asText()).isEqualTo("failed");
    return job.json().path("error").asText();
  }

  @Test
  void aFailureIsToldInWords() {
    assertThat(errorOf(Refusals.precondition("it has moved"))).isEqualTo("it has moved");
    assertThat(errorOf(new TimeoutException())).startsWith("the broker did not answer in time");
    assertThat(errorOf(new IllegalStateException("x"))).isEqualTo("the node's log has the cause");
  }
}
