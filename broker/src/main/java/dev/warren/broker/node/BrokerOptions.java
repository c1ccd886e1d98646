package dev.warren.broker.node;

import dev.warren.storage.MasterKeys;
import java.nio.file.Path;

/**
 * The settings that a broker is opened with.
 *
 * @param shards how many shards new queues are spread over
 */
public record BrokerOptions(
    String nodeName,
    Path dataDirectory,
    int shards,
    ClientLimits limits,
    long diskFreeBytes,
    long memoryBytes,
    Interceptors interceptors,
    MasterKeys keys) {
  public BrokerOptions(
      String nodeName,
      Path dataDirectory,
      int shards,
      ClientLimits limits,
      long diskFreeBytes,
      long memoryBytes) {
    this(
        nodeName,
        dataDirectory,
        shards,
        limits,
        diskFreeBytes,
        memoryBytes,
        Interceptors.NONE,
        MasterKeys.NONE);
  }
}
