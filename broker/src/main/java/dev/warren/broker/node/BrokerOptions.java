package dev.warren.broker.node;

import java.nio.file.Path;

/**
 * How a broker is set up.
 *
 * @param shards how many shards new queues are spread over
 */
public record BrokerOptions(
    String nodeName,
    Path dataDirectory,
    int shards,
    ClientLimits limits,
    long diskFreeBytes,
    long memoryBytes) {}
