package dev.warren.broker.events;

import org.jspecify.annotations.Nullable;

/**
 * Says where a node publishes its events and its log.
 *
 * @param enabled whether the settings ask for events. If not, only administrators may subscribe
 * @param asAnnotations whether headers are named as the annotations of AMQP 1.0 are
 * @param logVhost null if the log is not published
 */
public record EventOptions(
    String vhost, boolean enabled, boolean asAnnotations, @Nullable String logVhost) {
  static final EventOptions DEFAULT = new EventOptions("/", false, false, null);
}
