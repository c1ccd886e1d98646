package dev.warren.broker.report;

import dev.warren.broker.counting.Latency;
import java.util.List;
import java.util.Map;

/** A node's process and machine. Sizes are in bytes. */
public record ProcessReport(
    long pid,
    long uptimeMs,
    int processors,
    long memoryUsed,
    long memoryLimit,
    boolean memoryAlarm,
    long diskFree,
    long diskFreeLimit,
    boolean diskAlarm,
    long openFiles,
    long mostOpenFiles,
    String dataDirectory,
    List<Listener> listeners,
    Latency.Reading syncs,
    Latency.Reading commits,
    Map<String, Long> drops,
    MemoryReport memory,
    int threads) {

  /** A port, with its protocol as RabbitMQ names it: {@code amqp/ssl}, say. */
  public record Listener(String protocol, String host, int port, boolean tls) {}
}
