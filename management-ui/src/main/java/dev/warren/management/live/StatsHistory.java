package dev.warren.management.live;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ReportRequest;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.queues.report.QueueDepth;
import dev.warren.queues.report.VhostReport;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sums the statistics of some virtual hosts over all nodes: now, and as far back as the query asks.
 */
final class StatsHistory {
  private static final int MAX_SAMPLES = 500;

  /** How long a node may need to take the sample that is due. */
  private static final long SAMPLING_MS = 500;

  static final Map<String, ToLongFunction<QueueDepth>> LENGTHS =
      Map.of(
          "messages",
          QueueDepth::messages,
          "messages_ready",
          QueueDepth::ready,
          "messages_unacknowledged",
          QueueDepth::unacked);

  // The times of the samples, newest first.
  private final List<Long> latest;
  private final List<Long> rates;
  private final List<Long> lengths;
  private final List<Long> bytes;
  private final List<Long> all;

  private final Map<Long, VhostReport> past = new HashMap<>();
  private final Set<Long> partialMoments = new HashSet<>();
  private MissingParts missingParts = new MissingParts(List.of(), 0);
  private VhostReport now = VhostReport.empty("");

  StatsHistory(Request request) {
    long endMs = request.broker().services().clock().millis() - SAMPLING_MS;
    latest = moments(endMs, Monitoring.SAMPLE_INTERVAL_MS, 1);
    rates = range(request, "msg_rates", endMs);
    lengths = range(request, "lengths", endMs);
    bytes = range(request, "data_rates", endMs);
    all = Stream.of(latest, rates, lengths, bytes).flatMap(List::stream).distinct().toList();
  }

  private static List<Long> range(Request request, String prefix, long endMs) {
    Integer age = seconds(request.query(prefix + "_age"));
    Integer step = seconds(request.query(prefix + "_incr"));
    if (age == null || step == null) {
      return List.of();
    } else if (age <= 0 || step <= 0 || age / step > MAX_SAMPLES) {
      throw HttpError.badRequest("Invalid range parameters: age %d, incr %d".formatted(age, step));
    }
    return moments(endMs, step * 1_000L, age / step);
  }

  private static @Nullable Integer seconds(@Nullable String text) {
    return text != null && text.matches("-?[0-9]{1,9}") ? Integer.valueOf(text) : null;
  }

  private static List<Long> moments(long endMs, long stepMs, int steps) {
    return LongStream.rangeClosed(0, steps)
        .mapToObj(back -> (endMs / stepMs - back) * stepMs)
        .toList();
  }

  /** Asks the nodes, and returns their reports. */
  List<NodeReport> gather(Request request, ReportRequest question) {
    Reports.Gathered gathered = Reports.gather(request, question.at(all));
    List<NodeReport> reports = gathered.reports();
    missingParts = gathered.missingParts();
    if (missingParts.queues() > 0 && !missingParts.nodes().isEmpty()) {
      // The node that could say since when is the one that is missing.
      partialMoments.addAll(all);
    }
    for (NodeReport report : reports) {
      partialMoments.addAll(report.partialMomentsMs());
      now = now.plus(new VhostReport("", report.throughput(), report.depth()));
      for (int i = 0; i < all.size(); i++) {
        past.merge(all.get(i), report.history().get(i), VhostReport::plus);
      }
    }
    return reports;
  }

  VhostReport now() {
    return now;
  }

  MissingParts missingParts() {
    return missingParts;
  }

  void putCounts(ObjectNode out, List<Stats.Field> fields) {
    put(out, fields, rates);
  }

  void putBytes(ObjectNode out) {
    put(out, Stats.BYTES, bytes);
  }

  private void put(ObjectNode out, List<Stats.Field> fields, List<Long> moments) {
    Stats.put(out, fields, now.throughput());
    for (Stats.Field field : fields) {
      ObjectNode details = out.withObjectProperty(field.name() + "_details");
      putSamples(details, moments, sample -> field.total().applyAsLong(sample.throughput()));
    }
  }

  void putLengths(ObjectNode out) {
    out.put("partial", missingParts.queues() > 0);
    LENGTHS.forEach(
        (name, length) -> {
          ToLongFunction<VhostReport> value = sample -> length.applyAsLong(sample.depth());
          out.put(name, value.applyAsLong(now));
          ObjectNode details = out.putObject(name + "_details");
          // Queues that are left out have not been drained.
          details.put(
              "rate", Collections.disjoint(latest, partialMoments) ? slope(latest, value) : 0);
          putSamples(details, lengths, value);
          for (JsonNode sample : details.path("samples")) {
            if (partialMoments.contains(sample.path("timestamp").asLong())) {
              ((ObjectNode) sample).put("partial", true);
            }
          }
        });
  }

  private void putSamples(
      ObjectNode details, List<Long> moments, ToLongFunction<VhostReport> value) {
    if (moments.isEmpty()) {
      return;
    }
    var samples = details.putArray("samples");
    moments.forEach(
        time -> samples.addObject().put("sample", at(time, value)).put("timestamp", time));
    double average = moments.stream().mapToLong(time -> at(time, value)).average().orElseThrow();
    details.put("avg_rate", slope(moments, value)).put("avg", Stats.rounded(average));
  }

  private double slope(List<Long> moments, ToLongFunction<VhostReport> value) {
    long last = moments.get(0);
    long first = moments.get(moments.size() - 1);
    return last == first
        ? 0
        : Stats.rounded((at(last, value) - at(first, value)) * 1_000.0 / (last - first));
  }

  private long at(long timeMs, ToLongFunction<VhostReport> value) {
    return value.applyAsLong(Objects.requireNonNull(past.get(timeMs)));
  }
}
