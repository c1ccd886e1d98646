package dev.warren.management.metrics;

import dev.warren.broker.Broker;
import dev.warren.federation.http.HttpBodies;
import dev.warren.federation.link.Links;
import dev.warren.federation.mesh.Mesh;
import dev.warren.management.http.ManagementOptions;
import io.netty.buffer.ByteBuf;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers Prometheus scrapes, one at a time: the port may have no login, and a scrape may be large.
 */
public final class MetricsEndpoint implements Handler<HttpServerRequest>, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MetricsEndpoint.class);
  private static final int MAX_WAITING = 8;

  /**
   * Where the metrics are.
   *
   * @param perObject whether the path itself has a series for each object, as its {@code
   *     per-object} does
   */
  public record Options(String path, boolean perObject) {}

  private final Broker broker;
  private final Links links;
  private final Mesh mesh;
  private final ManagementOptions management;
  private final Options options;
  private final ExecutorService worker =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.MINUTES,
          new ArrayBlockingQueue<>(MAX_WAITING),
          new DefaultThreadFactory("warren-metrics", true));

  /** Made for the first scrape, so that a start does not pay for it. */
  private volatile @Nullable Scraper scraper;

  public MetricsEndpoint(
      Broker broker, Links links, Mesh mesh, ManagementOptions management, Options options) {
    this.broker = broker;
    this.links = links;
    this.mesh = mesh;
    this.management = management;
    this.options = options;
  }

  @Override
  public void handle(HttpServerRequest request) {
    HttpServerResponse response = request.response().putHeader("x-content-type-options", "nosniff");
    String path = Objects.requireNonNullElse(request.path(), "").replaceFirst("/$", "");
    Scrape.View view = viewAt(path);
    if (view == null) {
      response.setStatusCode(404).end();
    } else if (!request.method().equals(HttpMethod.GET)
        && !request.method().equals(HttpMethod.HEAD)) {
      response.setStatusCode(405).putHeader("allow", "GET, HEAD").end();
    } else {
      try {
        Scrape scrape = Scrape.of(view, request.uri());
        worker.execute(() -> scrape(response, scrape));
      } catch (IllegalArgumentException malformed) {
        response.setStatusCode(400).end("the query is malformed\n");
      } catch (RejectedExecutionException busy) {
        response.setStatusCode(503).end();
      }
    }
  }

  private Scrape.@Nullable View viewAt(String path) {
    if (path.equals(options.path)) {
      return options.perObject ? Scrape.View.PER_OBJECT : Scrape.View.AGGREGATED;
    }
    return Stream.of(Scrape.View.values())
        .filter(view -> path.equals(options.path + "/" + view.wireName()))
        .findAny()
        .orElse(null);
  }

  private void scrape(HttpServerResponse response, Scrape scrape) {
    try {
      Scraper made = scraper;
      if (made == null) {
        made = new Scraper(broker, links, mesh, management);
        scraper = made;
      }
      ByteBuf text = made.scrape(scrape);
      response.putHeader("content-type", Scraper.CONTENT_TYPE);
      HttpBodies.send(response, response.headers(), text).onComplete(sent -> text.release());
    } catch (RuntimeException e) {
      LOG.error("A scrape failed", e);
      response.setStatusCode(500).end();
    }
  }

  @Override
  public void close() {
    worker.shutdownNow();
    Scraper made = scraper;
    if (made != null) {
      made.close();
    }
  }
}
