package dev.warren.broker.contract;

import org.jspecify.annotations.Nullable;

/**
 * How many messages a contract has checked and found invalid since a node started, or the sum over
 * nodes.
 */
public record ContractCounts(
    String vhost, String name, long checked, long violations, @Nullable Violation last) {
  public ContractCounts plus(ContractCounts other) {
    boolean ownIsLater =
        other.last == null || (last != null && last.timeMs() > other.last.timeMs());
    return new ContractCounts(
        vhost,
        name,
        checked + other.checked,
        violations + other.violations,
        ownIsLater ? last : other.last);
  }
}
