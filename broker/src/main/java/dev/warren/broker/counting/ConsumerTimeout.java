package dev.warren.broker.counting;

import org.jspecify.annotations.Nullable;

/**
 * A channel that was closed because it held a delivery for too long.
 *
 * @param consumerTag null for a get, or if the consumer had already cancelled
 * @param connection the connection's name, or empty if the broker had opened the session
 * @param clientName the name that the client gave its connection, if any
 */
public record ConsumerTimeout(
    long atMs,
    String node,
    String vhost,
    String queue,
    @Nullable String consumerTag,
    String user,
    String connection,
    @Nullable String clientName,
    long timeoutMs) {}
