package dev.warren.management.metrics;

import dev.warren.broker.backup.Backups;
import dev.warren.management.metrics.MetricFamilies.Series;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.List;

/** Adds the metrics of the backups that are taken through this node. */
final class BackupMetrics {
  private BackupMetrics() {}

  static void add(MetricFamilies out, Backups backups) {
    out.of(List.of(new Series<>(Labels.EMPTY, backups)))
        .gauge("warren_backups_under_way", "Backups that are being fetched", Backups::underWay)
        .gauge(
            "warren_backup_last_timestamp_seconds",
            "The moment of the last backup that was fetched whole, or 0",
            all -> all.lastCompletedMs() / 1e3);
  }
}
