package dev.warren.example;

import static dev.warren.example.Checks.await;
import static dev.warren.example.Checks.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A queue of print jobs that a printer at one site shares with a shovel to the other. */
record SharedQueue(Site site, Site peer) {
  private static final String QUEUE = "print-jobs";
  private static final String SHOVEL =
      """
      {"value": {"src-uri": "amqp://", "src-queue": "%s", "dest-queue": "%1$s",
                 "dest-uri": "amqp://guest:guest@%s:%d", "reconnect-delay": 1}}
      """;

  void loseTheShovel() throws Exception {
    Channel here = site.channel("guest");
    Channel there = peer.channel("guest");
    here.queueDeclare(QUEUE, true, false, false, null);
    there.queueDeclare(QUEUE, true, false, false, null);
    var wan = new Wan(0, peer.amqpPort());
    String shovel = "/parameters/shovel/%2F/" + QUEUE;
    site.api("PUT", shovel, SHOVEL.formatted(QUEUE, Site.HOST, wan.port()));
    publish(here, "Ada's badge");
    await("the shovel runs", () -> there.messageCount(QUEUE) == 1 && count("messages") == 0);

    wan.loseAnswers();
    publish(here, "Cho's badge");
    await("the job has crossed", () -> there.messageCount(QUEUE) == 2);
    wan.cut();
    await("the job is reserved for the shovel", () -> count("messages_reserved") == 1);
    publish(here, "Dev's badge");
    check("Printed at " + site.name(), List.of("Dev's badge"), takeAll(here));

    wan.mend();
    await("the shovel has finished", () -> count("messages") == 0);
    check("Printed at " + peer.name(), List.of("Ada's badge", "Cho's badge"), takeAll(there));
    site.api("DELETE", shovel, "");
    here.getConnection().close();
    there.getConnection().close();
  }

  private int count(String field) throws IOException, InterruptedException {
    return site.api("GET", "/queues/%2F/" + QUEUE, "").path(field).asInt(-1);
  }

  private static void publish(Channel channel, String job) throws IOException {
    channel.basicPublish("", QUEUE, MessageProperties.PERSISTENT_BASIC, job.getBytes(UTF_8));
  }

  private static List<String> takeAll(Channel channel) throws IOException {
    List<String> jobs = new ArrayList<>();
    for (GetResponse job; (job = channel.basicGet(QUEUE, true)) != null; ) {
      jobs.add(new String(job.getBody(), UTF_8));
    }
    return jobs;
  }
}
