package dev.warren.broker.policy;

import dev.warren.codec.FieldTable;

/**
 * Settings for the queues or exchanges whose names match a pattern.
 *
 * @param operator whether it is an operator policy, which caps what other policies may set
 * @param applyTo {@code all}, {@code exchanges}, {@code queues}, {@code classic_queues}, {@code
 *     quorum_queues} or {@code streams}
 */
public record Policy(
    String vhost,
    boolean operator,
    String name,
    String pattern,
    String applyTo,
    long priority,
    FieldTable definition) {}
