package dev.warren.broker.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Error;
import com.networknt.schema.ExecutionConfig;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.FailFastAssertionException;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Bounds one run of the JSON Schema validator. It counts steps and not time, so that a message gets
 * the same result on every node and under any load.
 */
final class ValidationBudget extends ExecutionContext {
  /** Enough for the deepest body, and far from the end of a thread's stack. */
  private static final int MAX_DEPTH = 600;

  /**
   * The limit on characters times instructions, over all of a body's matches. Unlike steps, it does
   * not shrink with the body: most matches take far less than they are charged, and small records
   * must not fail.
   */
  private static final long MAX_MATCHING = 24_000_000;

  /** This is thread-local because the library gives a pattern nothing but the text to match. */
  private static final ThreadLocal<ValidationBudget> CURRENT = new ThreadLocal<>();

  private static final ExecutionConfig WITH_FORMATS = config(true);

  /** This extends the library's own exception, which it passes on without logging. */
  static final class Exhausted extends SchemaException {
    private static final long serialVersionUID = 1;

    private Exhausted(String reason) {
      super(reason);
    }
  }

  private final long steps;
  private long spent;
  private long matching;
  private int depth;

  ValidationBudget(long steps) {
    this(steps, WITH_FORMATS);
  }

  private ValidationBudget(long steps, ExecutionConfig config) {
    super(config);
    this.steps = steps;
  }

  /**
   * Creates a budget for a meta-schema, whose formats would refuse references and patterns that
   * work.
   */
  static ValidationBudget withoutFormats(long steps) {
    return new ValidationBudget(steps, config(false));
  }

  private static ExecutionConfig config(boolean formats) {
    return ExecutionConfig.builder()
        .locale(Locale.ENGLISH)
        .formatAssertionsEnabled(formats)
        .build();
  }

  /** Returns the first error, or null. */
  @Nullable Error firstError(Schema schema, JsonNode value) {
    setFailFast(true);
    try {
      run(schema, value);
      return getErrors().isEmpty() ? null : getErrors().get(0);
    } catch (FailFastAssertionException e) {
      return e.getError();
    }
  }

  void run(Schema schema, JsonNode value) {
    CURRENT.set(this);
    try {
      schema.validate(this, value);
    } finally {
      CURRENT.remove();
    }
  }

  long spent() {
    return spent;
  }

  /** Charges the run that this thread is in. */
  static void charge(long cost) {
    CURRENT.get().spend(cost);
  }

  /** Charges a match before it is tried, so that one that is too costly takes no time. */
  static void chargeMatch(long characters, long instructions) {
    ValidationBudget run = CURRENT.get();
    run.spend(characters);
    run.matching += characters * instructions;
    if (run.matching > MAX_MATCHING) {
      throw new Exhausted("its strings are too long for the schema's patterns");
    }
  }

  private void spend(long cost) {
    spent += cost;
    if (spent > steps) {
      throw new Exhausted("checking takes more than " + steps + " steps");
    }
  }

  private void descend() {
    spend(1);
    if (++depth > MAX_DEPTH) {
      throw new Exhausted("a $ref leads round in a loop, or too deep");
    }
  }

  @Override
  public void evaluationPathAddLast(String token) {
    descend();
    super.evaluationPathAddLast(token);
  }

  @Override
  public void evaluationPathAddLast(int token) {
    descend();
    super.evaluationPathAddLast(token);
  }

  @Override
  public void evaluationPathRemoveLast() {
    depth--;
    super.evaluationPathRemoveLast();
  }

  @Override
  public void addError(Error error) {
    spend(1);
    super.addError(error);
  }
}
