package dev.warren.management.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.CompositeByteBuf;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;

/**
 * The text of one scrape. It is kept outside the heap, since a large one would otherwise cause full
 * collections. Prometheus's writer escapes a series' labels anew for every family, which takes most
 * of a scrape's time with thousands of queues, so gauges and counters are written here.
 */
final class ScrapeText implements AutoCloseable {
  private static final PrometheusTextFormatWriter WRITER = PrometheusTextFormatWriter.create();
  private static final int USUAL_VALUE_BYTES = 8;
  private static final byte[] ZERO = "0.0\n".getBytes(UTF_8);
  private static final byte[] INFO_VALUE = "1\n".getBytes(UTF_8);

  /** It grows by adding parts, since copying a buffer of megabytes is costly. */
  private final CompositeByteBuf text =
      ByteBufAllocator.DEFAULT.compositeDirectBuffer(Integer.MAX_VALUE);

  /** Returns what stands between a series' name and its value. */
  static byte[] encode(Labels labels) {
    StringJoiner pairs = new StringJoiner(",", "{", "} ").setEmptyValue(" ");
    for (int i = 0; i < labels.size(); i++) {
      String value =
          labels.getValue(i).replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
      pairs.add(labels.getName(i) + "=\"" + value + '"');
    }
    return pairs.toString().getBytes(UTF_8);
  }

  void add(MetricSnapshots families) {
    try {
      WRITER.write(new ByteBufOutputStream(text), families);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds a family with a value for each of these {@link #encode encoded} labels. */
  void add(String name, String type, String help, List<byte[]> labels, IntToDoubleFunction values) {
    addLines(name, type, help, labels, i -> valueText(values.applyAsDouble(i)));
  }

  void addInfo(String name, String help, List<byte[]> labels) {
    addLines(name, "gauge", help, labels, i -> INFO_VALUE);
  }

  private void addLines(
      String name, String type, String help, List<byte[]> labels, IntFunction<byte[]> values) {
    if (labels.isEmpty()) {
      return;
    }
    byte[] start = name.getBytes(UTF_8);
    ByteBuf family =
        text.alloc()
            .directBuffer(
                labels.size() * (start.length + labels.get(0).length + USUAL_VALUE_BYTES));
    try {
      family.writeCharSequence(
          "# HELP " + name + " " + help + "\n# TYPE " + name + " " + type + "\n", UTF_8);
      for (int i = 0; i < labels.size(); i++) {
        family.writeBytes(start).writeBytes(labels.get(i)).writeBytes(values.apply(i));
      }
      // The library's writes leave room at the end, which would come before this part.
      text.capacity(text.writerIndex()).addComponent(true, family.retain());
    } finally {
      family.release();
    }
  }

  private static byte[] valueText(double value) {
    return value == 0 ? ZERO : (value + "\n").getBytes(UTF_8);
  }

  /** The caller releases it. */
  ByteBuf retained() {
    return text.retain();
  }

  @Override
  public void close() {
    text.release();
  }
}
