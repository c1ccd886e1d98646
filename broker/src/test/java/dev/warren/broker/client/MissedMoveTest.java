package dev.warren.broker.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.LiveBroker;
import dev.warren.broker.LocalClient;
import dev.warren.broker.node.NodeResources;
import dev.warren.broker.node.NodeRuntime;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.ShardDirectory;
import dev.warren.queues.request.ShardPort;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** A node that was cut off learns of a whole move at once, while a publish is still unanswered. */
class MissedMoveTest extends LiveBroker {
  private record Sent(String shard, Mailbox from, Request.Publish publish) {
    void confirm() {
      publish.release();
      from.post(List.of(new Event.Receipt(publish.ticket(), List.of())));
    }
  }

  private final BlockingQueue<Sent> sent = new LinkedBlockingQueue<>();

  @Test
  void laterPublishesWaitForThoseToTheOldShard() throws InterruptedException {
    admit("user", "/");
    QueueDefinition queue =
        QueueDefinition.builtIn("/", "q", QueueDefinition.Role.ORDINARY, true, null);
    String old = broker.services().shards().place(queue).shard();
    commit(new Change.AddQueue(queue.on(old)));
    LocalClient client = connect("user", "/");
    client.sendWithoutWaiting("q", "first");
    Sent first = sent.remove();

    broker
        .topology()
        .apply(
            List.of(
                new Change.MoveQueue(queue.id(), old, "new"),
                new Change.AdvanceMove(queue.id(), "new", new QueueDefinition.Move(old, false)),
                new Change.AdvanceMove(queue.id(), "new", null)));
    client.sendWithoutWaiting("q", "second");
    assertThat(sent).isEmpty();

    first.confirm();
    Sent second = sent.take();
    second.confirm();
    assertThat(List.of(first.shard, second.shard)).containsExactly(old, "new");
  }

  /** The test stands in for every shard. */
  @Override
  protected NodeRuntime runtime(NodeResources resources) throws IOException {
    NodeRuntime single = super.runtime(resources);
    return new NodeRuntime() {
      @Override
      public TopologyLog topologyLog() {
        return single.topologyLog();
      }

      @Override
      public ShardDirectory shards() {
        return new ShardDirectory() {
          @Override
          public ShardPort port(String shard) {
            return (from, requests) ->
                requests.stream()
                    .filter(Request.Publish.class::isInstance)
                    .forEach(publish -> sent.add(new Sent(shard, from, (Request.Publish) publish)));
          }

          @Override
          public QueueDefinition place(QueueDefinition queue) {
            return single.shards().place(queue);
          }
        };
      }

      @Override
      public String blockReason() {
        return null;
      }

      @Override
      public Nodes nodes() {
        return single.nodes();
      }

      @Override
      public void close() throws IOException {
        single.close();
      }
    };
  }
}
