package dev.warren.launcher.settings;

import java.util.Optional;

/** The thresholds of used memory and free disk at which publishers are blocked. */
public record Alarms(Threshold memoryHighWatermark, Threshold diskFreeLimit) {

  /** A number of bytes. A relative one is a share of the machine's memory, also for the disk. */
  public sealed interface Threshold {
    long bytes(long totalMemoryBytes);
  }

  record Absolute(long size) implements Threshold {
    @Override
    public long bytes(long totalMemoryBytes) {
      return size;
    }
  }

  record Relative(double share) implements Threshold {
    @Override
    public long bytes(long totalMemoryBytes) {
      return (long) (share * totalMemoryBytes);
    }
  }

  static Alarms from(Conf conf) {
    return new Alarms(
        threshold(conf, "vm_memory_high_watermark", 1).orElse(new Relative(0.6)),
        threshold(conf, "disk_free_limit", 1000).orElse(new Absolute(50_000_000)));
  }

  /** As in RabbitMQ, the absolute one wins when both are set. */
  private static Optional<Threshold> threshold(Conf conf, String name, int maxShare) {
    Optional<Threshold> absolute = conf.get(name + ".absolute", Sizes.BYTES).map(Absolute::new);
    Optional<Threshold> relative =
        conf.get(name + ".relative", ValueType.decimal(maxShare)).map(Relative::new);
    return absolute.or(() -> relative);
  }
}
