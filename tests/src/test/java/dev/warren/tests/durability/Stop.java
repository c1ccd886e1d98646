package dev.warren.tests.durability;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.warren.tests.harness.WarrenProcess;

/** The ways in which a broker process ends. */
enum Stop {
  SIGTERM,
  SIGKILL;

  void stop(WarrenProcess warren) {
    switch (this) {
      case SIGTERM -> assertThat(warren.terminate()).as("exit status").isZero();
      case SIGKILL -> warren.kill();
    }
  }

  /** Stops and starts the broker, and returns a channel to it. */
  Channel restart(WarrenProcess warren) throws Exception {
    stop(warren);
    return warren.start().connect().createChannel();
  }
}
