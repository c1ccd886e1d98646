package dev.warren.broker.insight;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** The past of a node and of each of its virtual hosts. Any thread may use it. */
final class Histories {
  private final History node = new History();
  private final Map<String, History> byVhost = new HashMap<>();

  synchronized void add(long timeMs, NodeReport report) {
    node.add(timeMs, new VhostReport("", report.flow(), report.depth()));
    byVhost
        .keySet()
        .retainAll(report.vhosts().stream().map(VhostReport::name).collect(Collectors.toSet()));
    for (VhostReport vhost : report.vhosts()) {
      byVhost.computeIfAbsent(vhost.name(), name -> new History()).add(timeMs, vhost);
    }
  }

  synchronized List<VhostReport> answer(Question question) {
    Set<String> vhosts = question.vhosts();
    List<History> asked =
        vhosts == null
            ? List.of(node)
            : vhosts.stream().map(byVhost::get).filter(Objects::nonNull).toList();
    return question.timesMs().stream()
        .map(
            time ->
                asked.stream()
                    .map(past -> past.at(time))
                    .reduce(VhostReport.empty(""), VhostReport::plus))
        .toList();
  }
}
