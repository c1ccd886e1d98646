package dev.warren.broker.insight;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.warren.broker.BrokerOptions;
import dev.warren.broker.client.Services;
import dev.warren.broker.counting.Latency;
import dev.warren.broker.message.DropReason;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A node's process and machine. Sizes are in bytes. */
public record Vitals(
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
    Map<String, Long> drops) {

  /** A port, with its protocol as RabbitMQ names it: {@code amqp/ssl}, say. */
  public record Listener(String protocol, String host, int port, boolean tls) {}

  static Vitals read(Services node, BrokerOptions options, List<Listener> listeners) {
    Map<String, Long> drops = new TreeMap<>();
    for (DropReason reason : DropReason.values()) {
      drops.put(reason.wireName(), node.drops().get(reason));
    }
    UnixOperatingSystemMXBean unix =
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean found
            ? found
            : null;
    return new Vitals(
        ProcessHandle.current().pid(),
        ManagementFactory.getRuntimeMXBean().getUptime(),
        Runtime.getRuntime().availableProcessors(),
        node.alarms().usedMemory(),
        node.alarms().memoryLimit(),
        node.alarms().isMemoryLow(),
        options.dataDirectory().toFile().getUsableSpace(),
        options.diskFreeBytes(),
        node.alarms().isDiskLow(),
        unix == null ? 0 : unix.getOpenFileDescriptorCount(),
        unix == null ? 0 : unix.getMaxFileDescriptorCount(),
        options.dataDirectory().toAbsolutePath().normalize().toString(),
        List.copyOf(listeners),
        node.counters().syncs().read(),
        node.counters().commits().read(),
        drops);
  }
}
