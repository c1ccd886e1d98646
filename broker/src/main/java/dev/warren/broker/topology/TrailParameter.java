package dev.warren.broker.topology;

import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.queues.definition.Interval;
import dev.warren.queues.definition.TrailLimits;
import java.util.Set;

/** The global parameter that says how much of the trail each shard keeps. */
public final class TrailParameter {
  public static final String NAME = "trail-limits";

  private static final String MAX_AGE = "max-age";
  private static final String MAX_BYTES = "max-bytes";
  private static final long MIN_BYTES = 1 << 20;

  /** A search reads from every page, and a shard's thread serves nothing else meanwhile. */
  private static final long MOST_BYTES = 16L << 30;

  private TrailParameter() {}

  /** Throws {@link DefinitionException} if the value is wrong. */
  public static TrailLimits read(Fields value) {
    value.checkKeys(Set.of(MAX_AGE, MAX_BYTES));
    long ageMs =
        value.has(MAX_AGE) ? Interval.parse(value.text(MAX_AGE)) : TrailLimits.DEFAULT.maxAgeMs();
    long bytes = value.count(MAX_BYTES, TrailLimits.DEFAULT.maxBytes(), MOST_BYTES);
    if (ageMs == Interval.MALFORMED) {
      throw Fields.mustBe(MAX_AGE, "a number and one of Y, M, D, h, m and s, such as 7D");
    } else if (bytes < MIN_BYTES) {
      throw Fields.mustBe(MAX_BYTES, "at least " + MIN_BYTES);
    }
    return new TrailLimits(ageMs, bytes);
  }

  public static TrailLimits inForce(Topology topology) {
    Parameter given = topology.parameter(Parameter.GLOBAL, "", NAME);
    try {
      return given == null ? TrailLimits.DEFAULT : read(given.fields());
    } catch (DefinitionException setBeforeItHadAMeaning) {
      return TrailLimits.DEFAULT;
    }
  }
}
