package dev.warren.management.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.management.metrics.MetricFamilies.Series;
import io.netty.buffer.ByteBuf;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;

class ScrapeTextTest {
  private static final List<String> PIECES =
      List.of("a", "\\", "\"", "\n", "\r", "\\n", "} 1", ",", "# ", "é", "😀");

  @RepeatedTest(20)
  void familiesReadAsThoseOfPrometheussOwnWriter(RepetitionInfo seed) {
    List<Series<Double>> all = anySeries(new Random(seed.getCurrentRepetition()));
    CounterSnapshot.Builder counter = CounterSnapshot.builder().name("a").help("Counted");
    GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name("b").help("Gauged");
    InfoSnapshot.Builder info = InfoSnapshot.builder().name("c").help("Named");
    for (Series<Double> each : all) {
      counter.dataPoint(
          new CounterSnapshot.CounterDataPointSnapshot(each.subject(), each.labels(), null, 0));
      gauge.dataPoint(
          new GaugeSnapshot.GaugeDataPointSnapshot(1 - each.subject(), each.labels(), null));
      info.dataPoint(new InfoSnapshot.InfoDataPointSnapshot(each.labels()));
    }

    String mixed =
        textOf(
            text -> {
              MetricFamilies families = new MetricFamilies(text);
              text.add(MetricSnapshots.of(info.build()));
              families
                  .of(all)
                  .counter("a", "Counted", value -> value)
                  .gauge("b", "Gauged", value -> 1 - value);
              families.info("c", "Named", all.stream().map(Series::labels).toList());
              text.add(MetricSnapshots.of(gauge.build()));
            });

    assertThat(mixed)
        .isEqualTo(
            textOf(
                text ->
                    List.of(
                            info.build(),
                            counter.build(),
                            gauge.build(),
                            info.build(),
                            gauge.build())
                        .forEach(family -> text.add(MetricSnapshots.of(family)))));
  }

  private static List<Series<Double>> anySeries(Random random) {
    Map<Labels, Double> values = new HashMap<>();
    for (int left = random.nextInt(4) * 50; left > 0; left--) {
      values.put(
          left == 1 ? Labels.EMPTY : Labels.of("vhost", anyText(random), "queue", anyText(random)),
          random.nextInt(3) * Math.pow(10, random.nextInt(-5, 15)));
    }
    return values.entrySet().stream()
        .map(each -> new Series<>(each.getKey(), each.getValue()))
        .toList();
  }

  private static String anyText(Random random) {
    return random
        .ints(random.nextInt(6), 0, PIECES.size())
        .mapToObj(PIECES::get)
        .collect(Collectors.joining());
  }

  private static String textOf(Consumer<ScrapeText> writer) {
    try (ScrapeText text = new ScrapeText()) {
      writer.accept(text);
      ByteBuf bytes = text.retained();
      String written = bytes.toString(UTF_8);
      bytes.release();
      return written;
    }
  }
}
