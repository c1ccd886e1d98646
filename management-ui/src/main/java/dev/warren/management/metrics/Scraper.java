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
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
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

  byte[] scrape(boolean eachObject) throws IOException {
    perObject = eachObject;
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    registry.scrape(text, CONTENT_TYPE);
    return text.toByteArray();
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
