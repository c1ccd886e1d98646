package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.message.MessageDecoder;
import dev.warren.amqp10.message.Sections;
import dev.warren.broker.client.Channel;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.publishing.PropertyRules;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/** Publishes a link's messages, and turns their confirms into outcomes. */
final class PublisherLink extends IncomingLink {
  private static final int CREDIT = 4_096;

  /**
   * Consecutive publishes that wait for their confirms, and whose delivery ids are consecutive too.
   */
  private static final class Run {
    long publish;
    int deliveryId;
    int count;
  }

  private final Deque<Run> runs = new ArrayDeque<>(2);
  private @Nullable String address;

  /** Null for the anonymous relay, where each message names its own. */
  private @Nullable NodeAddress target;

  // The broker routes the same address object only once.
  private @Nullable String lastName;
  private @Nullable Address lastAddress;

  /** A link that sends only settled messages never waits for a sync. */
  private boolean confirms;

  private long published;
  private long unanswered;
  private boolean unroutable;
  private @Nullable String violation;

  PublisherLink(ServedSession session, Attach asked) {
    super(session, asked, CREDIT, session.connection.socket.maxMessageBytes());
  }

  @Override
  CompletableFuture<Attach> open() {
    Target wanted = asked.getTarget();
    if (wanted == null) {
      throw Amqp10Exception.invalid("Attach refused: a sender needs a target");
    }
    Channel channel = channel();
    if (wanted.isDynamic()) {
      channel.checkExchange("");
      return ownQueue()
          .thenApply(
              queue -> {
                target = new NodeAddress("", queue, false);
                return answerWith(
                    new Target()
                        .setAddress(NodeAddress.ofQueue(queue))
                        .setDynamic(true)
                        .setExpiryPolicy(TerminusExpiryPolicy.LINK_DETACH)
                        .setDynamicNodeProperties(dynamicNodeProperties())
                        .setCapabilities(TEMPORARY_QUEUE));
              });
    } else if (wanted.getAddress() == null) {
      return CompletableFuture.completedFuture(answerWith(wanted));
    }
    NodeAddress node = NodeAddress.parse(wanted.getAddress());
    target = node;
    channel.checkExchange(node.exchange());
    String queue = node.queue();
    if (queue != null && node.declares()) {
      return ensureQueue(queue, wanted.getDurable()).thenApply(done -> answerWith(wanted));
    } else if (queue != null && isMissing(queue)) {
      throw Refusals.noQueue(session.broker.context().vhost.name(), queue);
    }
    return CompletableFuture.completedFuture(answerWith(wanted));
  }

  private Attach answerWith(Target granted) {
    address = granted.getAddress();
    return new Attach().setTarget(granted).setMaxMessageSize(maxMessageBytes);
  }

  @Override
  void checkRights() {
    if (target != null) {
      channel().checkExchange(target.exchange());
    }
  }

  private boolean isMissing(String queue) {
    return session.broker.context().vhost.queue(queue) == null;
  }

  @Override
  boolean mayTake(int bytes) {
    return session.connection.socket.admitsPublish(bytes);
  }

  @Override
  void receive(int id, boolean presettled, ByteBuf message) {
    try {
      publishOrRefuse(id, presettled, message);
    } catch (Undecided undecided) {
      await(
          () ->
              keepFor(
                  message,
                  kept ->
                      undecided.thenRetry(
                          session.broker.context().executor,
                          () -> {
                            if (!isStopped()) {
                              publishOrRefuse(id, presettled, kept);
                            }
                          })),
          done -> {});
    }
  }

  private void publishOrRefuse(int id, boolean presettled, ByteBuf message) {
    MessageDecoder decoder = session.connection.decoder;
    try {
      Sections sections = Sections.of(message);
      // Decoding comes first, since it bounds the size of the address.
      Content content = decoder.decode(message, sections);
      publish(id, presettled, addressOf(sections), content);
    } catch (AmqpException refusal) {
      refuse(id, presettled, refusal);
    } finally {
      decoder.clear();
    }
  }

  private Address addressOf(Sections sections) {
    String name = target == null ? null : target.key();
    if (name == null) {
      Value given = sections.property(target == null ? Sections.Field.TO : Sections.Field.SUBJECT);
      if (given.isNull() && target == null) {
        throw Refusals.precondition("anonymous terminus requires 'to' address to be set");
      }
      name = given.isNull() ? "" : given.text();
    }
    if (lastAddress == null || !name.equals(lastName)) {
      NodeAddress node =
          target == null
              ? NodeAddress.current(name)
              : new NodeAddress(target.exchange(), name, false);
      if (node == null) {
        throw Refusals.precondition("bad 'to' address string: " + name);
      }
      Octets key = Octets.of(Objects.requireNonNull(node.key()));
      if (key.length() > Octets.MAX_SHORT_LENGTH) {
        throw Refusals.precondition("a subject that is a routing key can have at most 255 bytes");
      }
      lastAddress = new Address(node.exchange(), key);
      lastName = name;
    }
    return lastAddress;
  }

  private void publish(int id, boolean presettled, Address to, Content content) {
    if (!isOwn(content.properties().userId())) {
      return;
    }
    if (!presettled && !confirms) {
      confirms = true;
      channel().selectConfirms();
    }
    unroutable = false;
    // No confirm comes for this publish before the session's next flush.
    channel().publish(to, !presettled, content);
    published += confirms ? 1 : 0;
    if (unroutable) {
      settle(id, id, Descriptors.RELEASED);
      String queue = target == null ? null : target.queue();
      if (queue != null && isMissing(queue)) {
        failed(
            new Amqp10Exception(
                AmqpError.RESOURCE_DELETED, "queue '" + queue + "' has been deleted"));
      }
    } else if (!presettled) {
      expect(id);
    }
  }

  /**
   * Ends the link for another user's id, where any other fault of a message would only reject it.
   */
  private boolean isOwn(@Nullable String user) {
    try {
      if (user != null) {
        PropertyRules.checkUser(user, session.broker.context());
      }
      return true;
    } catch (AmqpException forged) {
      failed(new Amqp10Exception(AmqpError.UNAUTHORIZED_ACCESS, forged.detail()));
      return false;
    }
  }

  private void expect(int id) {
    Run last = runs.peekLast();
    if (last == null
        || last.publish + last.count != published
        || last.deliveryId + last.count != id) {
      last = new Run();
      last.publish = published;
      last.deliveryId = id;
      runs.add(last);
    }
    last.count++;
    unanswered++;
  }

  /**
   * A fault of the message alone rejects it. The link ends if it cannot say that, or has lost its
   * exchange.
   */
  private void refuse(int id, boolean presettled, AmqpException refusal) {
    boolean lostTarget =
        target != null
            && (refusal.code() == ReplyCode.NOT_FOUND
                || refusal.code() == ReplyCode.ACCESS_REFUSED);
    if (presettled || Amqp10Exception.isMissingPermission(refusal)) {
      failed(refusal);
    } else if (lostTarget) {
      settle(id, id, Descriptors.RELEASED);
      failed(refusal);
    } else {
      reject(id, refusal);
    }
  }

  private void reject(int id, AmqpException reason) {
    session.send(
        new Disposition()
            .setRole(Role.RECEIVER)
            .setFirst(Integer.toUnsignedLong(id))
            .setSettled(true)
            .setState(new Rejected(Amqp10Exception.describe(reason))));
  }

  private void settle(int first, int last, int outcome) {
    if (!session.isStopped()) {
      session.connection.frames.settle(session.channel, Role.RECEIVER, first, last, outcome);
    }
  }

  @Override
  public void returned(Address to, Content content) {
    unroutable = true;
  }

  @Override
  public void confirmed(long first, long last) {
    for (Run run; (run = runs.peekFirst()) != null && run.publish <= last; ) {
      int count = (int) Math.min(run.count, last - run.publish + 1);
      settle(run.deliveryId, run.deliveryId + count - 1, Descriptors.ACCEPTED);
      answered(run, count);
    }
    topUp();
  }

  @Override
  public void violated(long publish, String reason) {
    violation = reason;
  }

  @Override
  public void refused(long publish) {
    Run run = runs.peekFirst();
    if (run != null && run.publish == publish) {
      if (violation == null) {
        settle(run.deliveryId, run.deliveryId, Descriptors.REJECTED);
      } else {
        reject(run.deliveryId, Refusals.precondition(violation));
      }
      answered(run, 1);
      topUp();
    }
    violation = null;
  }

  private void answered(Run run, int count) {
    run.publish += count;
    run.deliveryId += count;
    run.count -= count;
    unanswered -= count;
    if (run.count == 0) {
      runs.removeFirst();
    }
  }

  @Override
  long unanswered() {
    return unanswered;
  }

  @Override
  @Nullable String address() {
    return address;
  }
}
