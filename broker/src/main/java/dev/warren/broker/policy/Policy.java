package dev.warren.broker.policy;

import dev.warren.codec.FieldTable;
import dev.warren.codec.record.Tag;

/**
 * Settings for the queues or exchanges whose names match a pattern.
 *
 * @param operator whether it is an operator policy, which caps what other policies may set
 * @param applyTo {@code all}, {@code exchanges}, {@code queues}, {@code classic_queues}, {@code
 *     quorum_queues} or {@code streams}
 */
@Tag("Policy")
public record Policy(
    @Tag("vhost") String vhost,
    @Tag("operator") boolean operator,
    @Tag("name") String name,
    @Tag("pattern") String pattern,
    @Tag("applyTo") String applyTo,
    @Tag("priority") long priority,
    @Tag("definition") FieldTable definition) {}
