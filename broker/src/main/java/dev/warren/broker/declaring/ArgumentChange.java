package dev.warren.broker.declaring;

import static dev.warren.broker.topology.Refusals.accessRefused;
import static dev.warren.broker.topology.Refusals.precondition;

import dev.warren.broker.policy.Policies;
import dev.warren.broker.session.Names;
import dev.warren.broker.topology.Declarations;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueDefinition;
import java.util.Objects;
import java.util.Set;

/** Works out what a queue becomes when some of its arguments are changed in place. */
final class ArgumentChange {
  private static final String TYPE = "x-queue-type";
  private static final String KEY_HEADER = "x-key-header";

  private ArgumentChange() {}

  /** Throws if a declaration of the result would be refused, or if the queue cannot change so. */
  static QueueDefinition apply(QueueDefinition current, FieldTable set, Set<String> removed) {
    if (current.name().startsWith(Names.RESERVED_PREFIX)
        && !current.name().startsWith("amq.gen-")) {
      throw accessRefused(current.describe() + " is the broker's own, and keeps its arguments");
    } else if (current.arguments().get(Policies.PURPOSE) != null) {
      // A limit would drop what the link has taken over, and its next declaration would be refused.
      throw accessRefused(current.describe() + " belongs to a link, and keeps its arguments");
    } else if (set.get(Policies.PURPOSE) != null) {
      throw precondition("'" + Policies.PURPOSE + "' is only for the queues that links make");
    }
    FieldTable arguments = FieldTable.builder().putAll(current.arguments()).putAll(set).build();
    for (String key : removed) {
      arguments = arguments.without(key);
    }
    QueueDefinition wanted = current.withArguments(arguments);
    // Without its type among them, a queue would be exported and imported as the default type.
    if (!Objects.equals(arguments.get(TYPE), current.arguments().get(TYPE))
        && !current.type().wireName().equals(arguments.text(TYPE))) {
      throw fixed(TYPE, current);
    } else if (!Objects.equals(arguments.get(KEY_HEADER), current.arguments().get(KEY_HEADER))) {
      throw fixed(KEY_HEADER, current);
    }
    Declarations.checkNew(wanted);
    return wanted;
  }

  private static AmqpException fixed(String key, QueueDefinition queue) {
    return precondition(
        "'%s' of %s cannot be changed, since its messages are stored by it; move them to a new queue"
            .formatted(key, queue.describe()));
  }
}
