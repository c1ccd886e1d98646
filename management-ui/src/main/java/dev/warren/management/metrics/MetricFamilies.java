package dev.warren.management.metrics;

import dev.warren.broker.counting.Latency;
import dev.warren.broker.counting.MessageSizes;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
      String served = naming.apply(name);
      if (served == null) {
        return this;
      }
      GaugeSnapshot.Builder family = GaugeSnapshot.builder().name(served).help(help);
      for (Series<T> each : all) {
        family.dataPoint(
            new GaugeSnapshot.GaugeDataPointSnapshot(
                value.applyAsDouble(each.subject), each.labels, null));
      }
      families.accept(family.build());
      return this;
    }

    Group<T> flag(String name, String help, Predicate<T> value) {
      return gauge(name, help, subject -> value.test(subject) ? 1 : 0);
    }

    Group<T> counter(String name, String help, ToDoubleFunction<T> value) {
      String served = naming.apply(name);
      if (served == null) {
        return this;
      }
      CounterSnapshot.Builder family = CounterSnapshot.builder().name(served).help(help);
      for (Series<T> each : all) {
        family.dataPoint(
            new CounterSnapshot.CounterDataPointSnapshot(
                value.applyAsDouble(each.subject), each.labels, null, 0));
      }
      families.accept(family.build());
      return this;
    }
  }

  private final Consumer<MetricSnapshot> families;
  private final Function<String, @Nullable String> naming;

  MetricFamilies(Consumer<MetricSnapshot> families) {
    this(families, name -> name);
  }

  private MetricFamilies(
      Consumer<MetricSnapshot> families, Function<String, @Nullable String> naming) {
    this.families = families;
    this.naming = naming;
  }

  /** A view that adds only the families which the map has a new name for. */
  MetricFamilies only(Map<String, String> names) {
    return new MetricFamilies(families, names::get);
  }

  <T> Group<T> of(List<Series<T>> all) {
    return new Group<>(all);
  }

  /** For one subject, with labels as names and values in turn. */
  <T> Group<T> ofOne(T subject, String... labels) {
    return of(List.of(new Series<>(Labels.of(labels), subject)));
  }

  /** The name is given without {@code _info}. */
  void info(String name, String help, List<Labels> all) {
    String served = naming.apply(name);
    if (served == null) {
      return;
    }
    InfoSnapshot.Builder family = InfoSnapshot.builder().name(served).help(help);
    all.forEach(
        labels ->
            family.dataPoint(InfoSnapshot.InfoDataPointSnapshot.builder().labels(labels).build()));
    families.accept(family.build());
  }

  void histogram(String name, String help, Latency.Reading latency) {
    addHistogram(
        name,
        help,
        Stream.of(
            bucketed(Latency.BOUNDS_MICROS.stream().map(micros -> micros / 1e6), latency.buckets())
                .sum(latency.totalNanos() / 1e9)));
  }

  void histogram(String name, String help, List<Series<MessageSizes>> series) {
    addHistogram(
        name, help, series.stream().map(each -> bucketed(each.subject()).labels(each.labels())));
  }

  private static HistogramDataPointSnapshot.Builder bucketed(MessageSizes sizes) {
    return bucketed(sizes.bounds().stream().map(Long::doubleValue), sizes.buckets())
        .sum((double) sizes.totalBytes());
  }

  private static HistogramDataPointSnapshot.Builder bucketed(
      Stream<Double> finiteBounds, List<Long> counts) {
    List<Double> bounds = Stream.concat(finiteBounds, Stream.of(Double.POSITIVE_INFINITY)).toList();
    return HistogramDataPointSnapshot.builder()
        .classicHistogramBuckets(ClassicHistogramBuckets.of(bounds, counts));
  }

  private void addHistogram(
      String name, String help, Stream<HistogramDataPointSnapshot.Builder> points) {
    String served = naming.apply(name);
    if (served != null) {
      HistogramSnapshot.Builder family = HistogramSnapshot.builder().name(served).help(help);
      points.forEach(point -> family.dataPoint(point.build()));
      families.accept(family.build());
    }
  }
}
