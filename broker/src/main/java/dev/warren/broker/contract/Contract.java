package dev.warren.broker.contract;

import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.routing.Destination;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A JSON Schema that the messages published to an exchange must match, with this node's counts of
 * checks and violations. Any thread may use it.
 */
public final class Contract implements Destination {
  public static final String COMPONENT = "contract";

  /**
   * The counts survive a change of the definition, so that trying a contract and enforcing it share
   * one history.
   */
  private static final class Tally {
    final LongAdder checked = new LongAdder();
    final LongAdder violations = new LongAdder();
    volatile @Nullable Violation last;
  }

  private final String name;
  private final ContractDefinition definition;
  private final Tally tally;
  private volatile @Nullable BodySchema schema;

  Contract(String name, ContractDefinition definition, @Nullable Contract replaced) {
    this.name = name;
    this.definition = definition;
    this.tally = replaced == null ? new Tally() : replaced.tally;
  }

  /**
   * Checks a message against each of these contracts, and counts it.
   *
   * @return the first violation of one that is enforced
   */
  public static @Nullable Violation inspect(
      List<Contract> contracts, Address address, Content content, long nowMs) {
    JsonBody body = JsonBody.read(content.body(), content.bodyOffset(), content.bodySize());
    Violation first = null;
    for (Contract contract : contracts) {
      contract.tally.checked.increment();
      BodyError error = body.errorUnder(contract.schema());
      if (error != null) {
        Violation violation =
            new Violation(
                contract.name, address.exchange(), address.routingKey().text(), error, nowMs);
        contract.tally.last = violation;
        contract.tally.violations.increment();
        if (first == null && contract.definition.mode() == ContractDefinition.Mode.ENFORCE) {
          first = violation;
        }
      }
    }
    return first;
  }

  /** Returns a contract that is not in force, to try bodies against. */
  public static Contract onTrial(ContractDefinition definition) {
    return new Contract("", definition, null);
  }

  /** Returns what is wrong with this body, or null, without counting it. */
  public @Nullable BodyError errorOf(byte[] body) {
    return JsonBody.read(Unpooled.wrappedBuffer(body), 0, body.length).errorUnder(schema());
  }

  /**
   * Compiles on first use. Two threads may both do so, which is better than one waiting for the
   * other.
   */
  private BodySchema schema() {
    BodySchema compiled = schema;
    if (compiled == null) {
      compiled = new BodySchema(definition.schema());
      schema = compiled;
    }
    return compiled;
  }

  /** Loads the validator in the background, so that the first message's event loop need not. */
  void prepare() {
    ForkJoinPool.commonPool().execute(() -> errorOf(new byte[] {'{', '}'}));
  }

  public String name() {
    return name;
  }

  public ContractDefinition definition() {
    return definition;
  }

  @Override
  public String hashName() {
    return name;
  }

  ContractCounts counts(String vhost) {
    return new ContractCounts(vhost, name, tally.checked.sum(), tally.violations.sum(), tally.last);
  }
}
