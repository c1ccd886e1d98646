package dev.warren.tests.harness;

import com.rabbitmq.client.Channel;

/** Something that a client does on a channel. */
@FunctionalInterface
public interface ChannelAction {
  void run(Channel channel) throws Exception;
}
