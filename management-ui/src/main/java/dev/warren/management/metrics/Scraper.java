package dev.warren.management.metrics;

import dev.warren.broker.Broker;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ReportRequest;
import dev.warren.broker.report.ReportRequest.Part;
import dev.warren.federation.link.Links;
import dev.warren.federation.mesh.Mesh;
import dev.warren.management.http.ManagementOptions;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.Unpooled;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.buffer.BufferInternal;
import java.io.IOException;

/**
 * Produces the text of a Prometheus scrape, from Micrometer's JVM meters and one snapshot of the
 * broker's figures. A meter for each queue would stay in memory between scrapes.
 */
final class Scraper implements AutoCloseable {
  static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private final Broker broker;
  private final Links links;
  private final Mesh mesh;
  private final ManagementOptions options;
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final JvmGcMetrics collections = new JvmGcMetrics();
  private boolean perObject;

  /** The next scrape is likely as large, and growing a buffer of megabytes is costly. */
  private int lastBytes;

  Scraper(Broker broker, Links links, Mesh mesh, ManagementOptions options) {
    this.broker = broker;
    this.links = links;
    this.mesh = mesh;
    this.options = options;
    new JvmMemoryMetrics().bindTo(registry);
    new ProcessorMetrics().bindTo(registry);
    new UptimeMetrics().bindTo(registry);
    collections.bindTo(registry);
    MultiCollector figures = this::collect;
    registry.getPrometheusRegistry().register(figures);
  }

  Buffer scrape(boolean eachObject) throws IOException {
    perObject = eachObject;
    ByteBuf text = Unpooled.buffer(lastBytes + lastBytes / 16);
    registry.scrape(new ByteBufOutputStream(text), CONTENT_TYPE);
    lastBytes = text.readableBytes();
    return BufferInternal.buffer(text);
  }

  private MetricSnapshots collect() {
    ReportRequest question =
        perObject
            ? ReportRequest.about(Part.values())
            : ReportRequest.about(Part.VITALS, Part.VHOSTS, Part.CONNECTIONS, Part.MIRRORS);
    NodeReport report = broker.monitoring().askThisNode(question).join();
    MetricFamilies families = new MetricFamilies();
    new NodeMetrics(broker, families).add(report, options);
    if (perObject) {
      new ObjectMetrics(families)
          .addEach(report, broker.topology(), broker.services().clock().millis());
    } else {
      new ObjectMetrics(families).addSums(report);
    }
    LinkMetrics.add(families, links.localStatuses());
    LinkMetrics.addMesh(families, mesh);
    ContractMetrics.add(families, broker.topology());
    return families.done();
  }

  @Override
  public void close() {
    collections.close();
    registry.close();
  }
}
