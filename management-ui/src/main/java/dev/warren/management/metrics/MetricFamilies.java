package dev.warren.management.metrics;

import dev.warren.broker.counting.Latency;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * Builds the metric families of one Prometheus scrape. A counter's name is given without {@code
 * _total}.
 */
final class MetricFamilies {
  /** Something to measure, and the labels that name it. */
  record Series<T>(Labels labels, T subject) {}

  /** Adds families that each have a value for each of some subjects. */
  final class Group<T> {
    private final List<Series<T>> all;

    private Group(List<Series<T>> all) {
      this.all = all;
    }

    Group<T> gauge(String name, String help, ToDoubleFunction<T> value) {
      GaugeSnapshot.Builder family = GaugeSnapshot.builder().name(name).help(help);
      for (Series<T> each : all) {
        family.dataPoint(
            new GaugeSnapshot.GaugeDataPointSnapshot(
                value.applyAsDouble(each.subject), each.labels, null));
      }
      families.add(family.build());
      return this;
    }

    Group<T> flag(String name, String help, Predicate<T> value) {
      return gauge(name, help, subject -> value.test(subject) ? 1 : 0);
    }

    Group<T> counter(String name, String help, ToDoubleFunction<T> value) {
      CounterSnapshot.Builder family = CounterSnapshot.builder().name(name).help(help);
      for (Series<T> each : all) {
        family.dataPoint(
            new CounterSnapshot.CounterDataPointSnapshot(
                value.applyAsDouble(each.subject), each.labels, null, 0));
      }
      families.add(family.build());
      return this;
    }
  }

  private final List<MetricSnapshot> families = new ArrayList<>();

  <T> Group<T> of(List<Series<T>> all) {
    return new Group<>(all);
  }

  /** For one subject, with labels as names and values in turn. */
  <T> Group<T> ofOne(T subject, String... labels) {
    return of(List.of(new Series<>(Labels.of(labels), subject)));
  }

  /** The name is given without {@code _info}. */
  void info(String name, String help, List<Labels> all) {
    InfoSnapshot.Builder family = InfoSnapshot.builder().name(name).help(help);
    all.forEach(
        labels ->
            family.dataPoint(InfoSnapshot.InfoDataPointSnapshot.builder().labels(labels).build()));
    families.add(family.build());
  }

  void histogram(String name, String help, Latency.Reading latency) {
    List<Double> bounds =
        new ArrayList<>(Latency.BOUNDS_MICROS.stream().map(micros -> micros / 1e6).toList());
    bounds.add(Double.POSITIVE_INFINITY);
    var point =
        HistogramSnapshot.HistogramDataPointSnapshot.builder()
            .classicHistogramBuckets(ClassicHistogramBuckets.of(bounds, latency.buckets()))
            .sum(latency.totalNanos() / 1e9);
    families.add(
        HistogramSnapshot.builder().name(name).help(help).dataPoint(point.build()).build());
  }

  MetricSnapshots done() {
    return new MetricSnapshots(families);
  }
}
