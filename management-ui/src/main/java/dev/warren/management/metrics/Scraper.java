package dev.warren.management.metrics;

import dev.warren.broker.Broker;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ReportRequest;
import dev.warren.broker.report.ReportRequest.Part;
import dev.warren.broker.trail.SiteTrail;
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
import java.util.Objects;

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

  Scraper(Broker broker, Links links, Mesh mesh, ManagementOptions options) {
    this.broker = broker;
    this.links = links;
    this.mesh = mesh;
    this.options = options;
    new JvmMemoryMetrics().bindTo(registry);
    new ProcessorMetrics().bindTo(registry);
    new UptimeMetrics().bindTo(registry);
    collections.bindTo(registry);
  }

  /** Returns the text, which the caller releases. */
  ByteBuf scrape(Scrape scrape) {
    try (ScrapeText text = new ScrapeText()) {
      if (scrape.view() == Scrape.View.AGGREGATED || scrape.view() == Scrape.View.PER_OBJECT) {
        text.add(registry.getPrometheusRegistry().scrape());
      }
      collect(scrape, new MetricFamilies(text));
      return text.retained();
    }
  }

  private void collect(Scrape scrape, MetricFamilies families) {
    NodeMetrics node = new NodeMetrics(broker, families);
    node.addIdentity(options, scrape.view());
    switch (scrape.view()) {
      case AGGREGATED -> {
        NodeReport report = ask(Part.VITALS, Part.VHOSTS, Part.CONNECTIONS, Part.MIRRORS);
        new ObjectMetrics(families).addSums(report);
        addNodeWide(families, report);
      }
      case PER_OBJECT -> {
        NodeReport report = ask(Part.values());
        new ObjectMetrics(families)
            .addEach(report, broker.topology(), broker.services().clock().millis());
        addNodeWide(families, report);
      }
      case DETAILED -> DetailedMetrics.add(families, broker, scrape);
      case MEMORY_BREAKDOWN ->
          node.addMemory(Objects.requireNonNull(ask(Part.VITALS).process()).memory());
    }
  }

  private NodeReport ask(Part... parts) {
    return broker.monitoring().askThisNode(ReportRequest.about(parts)).join();
  }

  private void addNodeWide(MetricFamilies families, NodeReport report) {
    new NodeMetrics(broker, families).add(report);
    LinkMetrics.add(families, links.localStatuses());
    LinkMetrics.addMesh(families, mesh);
    ErasureMetrics.add(families, broker.topology(), broker.services().clock().millis());
    ContractMetrics.add(families, broker.topology());
    StandbyMetrics.add(families, broker.standby().status(), broker.topology());
    TrailMetrics.add(families, SiteTrail.usageHere(broker.nodes()).join());
    BackupMetrics.add(families, broker.backups());
  }

  @Override
  public void close() {
    collections.close();
    registry.close();
  }
}
