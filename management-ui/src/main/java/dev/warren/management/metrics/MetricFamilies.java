package dev.warren.management.metrics;

import dev.warren.broker.counting.Latency;
import dev.warren.broker.counting.MessageSizes;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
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
    private final List<byte[]> labels;
    private final List<T> subjects;

    private Group(List<byte[]> labels, List<T> subjects) {
      this.labels = labels;
      this.subjects = subjects;
    }

    /** The same series, for a part of each subject. */
    <P> Group<P> map(Function<T, P> part) {
      return new Group<>(labels, subjects.stream().map(part).toList());
    }

    Group<T> gauge(String name, String help, ToDoubleFunction<T> value) {
      return add(name, "", "gauge", help, value);
    }

    Group<T> flag(String name, String help, Predicate<T> value) {
      return gauge(name, help, subject -> value.test(subject) ? 1 : 0);
    }

    Group<T> counter(String name, String help, ToDoubleFunction<T> value) {
      return add(name, "_total", "counter", help, value);
    }

    private Group<T> add(
        String name, String suffix, String type, String help, ToDoubleFunction<T> value) {
      String served = naming.apply(name);
      if (served != null) {
        text.add(served + suffix, type, help, labels, i -> value.applyAsDouble(subjects.get(i)));
      }
      return this;
    }
  }

  private final ScrapeText text;
  private final Function<String, @Nullable String> naming;

  MetricFamilies(ScrapeText text) {
    this(text, name -> name);
  }

  private MetricFamilies(ScrapeText text, Function<String, @Nullable String> naming) {
    this.text = text;
    this.naming = naming;
  }

  /** A view that adds only the families which the map has a new name for. */
  MetricFamilies only(Map<String, String> names) {
    return new MetricFamilies(text, names::get);
  }

  <T> Group<T> of(List<Series<T>> all) {
    List<Series<T>> sorted = all.stream().sorted(Comparator.comparing(Series::labels)).toList();
    return new Group<>(
        sorted.stream().map(each -> ScrapeText.encode(each.labels)).toList(),
        sorted.stream().map(Series::subject).toList());
  }

  /** For one subject, with labels as names and values in turn. */
  <T> Group<T> ofOne(T subject, String... labels) {
    return of(List.of(new Series<>(Labels.of(labels), subject)));
  }

  /** The name is given without {@code _info}. */
  void info(String name, String help, List<Labels> all) {
    String served = naming.apply(name);
    if (served != null) {
      text.addInfo(served + "_info", help, all.stream().sorted().map(ScrapeText::encode).toList());
    }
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
      text.add(MetricSnapshots.of(family.build()));
    }
  }
}
