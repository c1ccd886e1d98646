package dev.warren.broker.monitoring;

import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ReportRequest;
import dev.warren.queues.report.VhostReport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Keeps the sampled statistics of a node and of each of its virtual hosts. Any thread may use it.
 */
final class Histories {
  private final History node = new History();
  private final Map<String, History> byVhost = new HashMap<>();

  /**
   * The times at which samples began (true) and ceased (false) to lack some queues. Before the
   * first, they lack all.
   */
  private final NavigableMap<Long, Boolean> partialFrom = new TreeMap<>();

  synchronized void add(long timeMs, NodeReport report) {
    partialFrom.tailMap(timeMs, false).clear();
    if (isPartial(timeMs) != report.lacksQueues()) {
      partialFrom.put(timeMs, report.lacksQueues());
      Long oldestNeeded = partialFrom.floorKey(timeMs - History.DAY_MS);
      if (oldestNeeded != null) {
        partialFrom.headMap(oldestNeeded, false).clear();
      }
    }
    node.add(timeMs, new VhostReport("", report.throughput(), report.depth()));
    byVhost
        .keySet()
        .retainAll(report.vhosts().stream().map(VhostReport::name).collect(Collectors.toSet()));
    for (VhostReport vhost : report.vhosts()) {
      byVhost.computeIfAbsent(vhost.name(), name -> new History()).add(timeMs, vhost);
    }
  }

  synchronized List<Long> partialAmong(List<Long> timesMs) {
    return timesMs.stream().filter(this::isPartial).toList();
  }

  private boolean isPartial(long timeMs) {
    Map.Entry<Long, Boolean> change = partialFrom.floorEntry(timeMs);
    return change == null || change.getValue();
  }

  synchronized List<VhostReport> answer(ReportRequest request) {
    Set<String> vhosts = request.vhosts();
    List<History> asked =
        vhosts == null
            ? List.of(node)
            : vhosts.stream().map(byVhost::get).filter(Objects::nonNull).toList();
    return request.timesMs().stream()
        .map(
            time ->
                asked.stream()
                    .map(past -> past.at(time))
                    .reduce(VhostReport.empty(""), VhostReport::plus))
        .toList();
  }
}
