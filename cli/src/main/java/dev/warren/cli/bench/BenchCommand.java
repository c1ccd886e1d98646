package dev.warren.cli.bench;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.DefinitionException;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.Signals;
import dev.warren.cli.terminal.Terminal;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.endpoint.RemoteDialer;
import dev.warren.queues.message.Message;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.net.NetClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** Runs workloads against a broker, and prints the median round of each. */
@Command(
    name = "bench",
    description =
        "Measure any AMQP broker, on queues that are made and deleted for that. Fails if a message is lost, doubled or out of order.")
public final class BenchCommand implements Callable<Integer> {
  private static final List<Column> COLUMNS =
      List.of(
          Column.text("WORKLOAD", "workload"),
          Column.number("MESSAGES/S", "messages_per_second"),
          Column.number("P50 µs", "p50_us"),
          Column.number("P99 µs", "p99_us"));

  @Parameters(
      paramLabel = "WORKLOAD",
      converter = PresetNames.class,
      description =
          "${COMPLETION-CANDIDATES} (default: all but amqp10). The options below change them.")
  private List<Workload.Preset> presets = List.of();

  @Option(
      names = "--uri",
      defaultValue = "${env:WARREN_BENCH_URI:-amqp://localhost}",
      description =
          "The broker, as for a shovel (default: $$WARREN_BENCH_URI, or guest at localhost).")
  private String uri = "";

  @Option(
      names = "--amqp10",
      description = "Publish and consume over AMQP 1.0, as the workload amqp10 does.")
  private boolean amqp10;

  @Option(names = "--type", description = "classic, quorum or stream.")
  private @Nullable String type;

  @Option(names = "--size", paramLabel = "BYTES", description = "Of each body, at least 16.")
  private @Nullable Integer size;

  @Option(names = "--queues", paramLabel = "N", description = "Each has one consumer.")
  private @Nullable Integer queues;

  @Option(
      names = "--confirms",
      paramLabel = "N",
      description = "Publishes that may await a confirm; 0 for none.")
  private @Nullable Integer confirms;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Messages a second for each publisher. Measures latency.")
  private @Nullable Integer rate;

  @Option(
      names = "--records",
      paramLabel = "N",
      description = "Publish this many first, and time only their reading.")
  private @Nullable Integer records;

  @Option(names = "--prefetch", paramLabel = "N", description = "Of each consumer.")
  private @Nullable Integer prefetch;

  @Option(
      names = "--warmup",
      paramLabel = "SECONDS",
      description = "Not counted (default: ${DEFAULT-VALUE}).")
  private int warmUpSeconds = 5;

  @Option(names = "--seconds", description = "Counted (default: ${DEFAULT-VALUE}).")
  private int seconds = 5;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Of each workload (default: ${DEFAULT-VALUE}).")
  private int rounds = 3;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  static final class PresetNames implements ITypeConverter<Workload.Preset> {
    @Override
    public Workload.Preset convert(String name) {
      return Stream.of(Workload.Preset.values())
          .filter(preset -> preset.toString().equals(name))
          .findAny()
          .orElseThrow(
              () ->
                  new TypeConversionException(
                      "'" + name + "' is none of " + List.of(Workload.Preset.values())));
    }
  }

  @Override
  public Integer call() throws IOException {
    BrokerUri broker = broker();

    check("--warmup", warmUpSeconds, 0, 86_400);
    check("--seconds", seconds, 1, 86_400);
    check("--rounds", rounds, 1, 1_000);
    CompletableFuture<Void> failed = new CompletableFuture<>();
    Signals.handle(
        () -> failed.completeExceptionally(new IOException("interrupted")), "INT", "TERM");
    Vertx vertx =
        Vertx.vertx(
            new VertxOptions()
                .setEventLoopPoolSize(1)
                .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
    NetClient client = vertx.createNetClient();
    RemoteDialer dialer = new RemoteDialer(vertx, () -> client);
    ArrayNode rows = Json.array();
    for (Workload.Preset preset : chosen()) {
      Workload workload = adjusted(preset.workload);
      List<Result> results = new ArrayList<>();
      while (results.size() < rounds) {
        try (Round round =
            new Round(
                dialer, broker, workload, amqp10 || preset == Workload.Preset.AMQP10, failed)) {
          results.add(round.run(Duration.ofSeconds(warmUpSeconds), Duration.ofSeconds(seconds)));
        }
        Terminal.note(
            "%s, round %d: %,.0f messages a second"
                .formatted(
                    preset, results.size(), results.get(results.size() - 1).messagesPerSecond()));
      }
      rows.add(summary(preset, workload, results));
    }
    if (json) {
      Terminal.json(rows);
    } else {
      Terminal.table(rows, COLUMNS);
    }
    return ExitCode.OK;
  }

  private List<Workload.Preset> chosen() {
    Predicate<Workload.Preset> possible = preset -> !amqp10 || !preset.workload.isShortLived();
    if (!presets.stream().allMatch(possible)) {
      throw new CommandFailure(
          CommandFailure.Kind.USAGE, "the short workloads do not take --amqp10");
    }
    // Not every broker speaks AMQP 1.0, so its workload runs only if it is named.
    return presets.isEmpty()
        ? Stream.of(Workload.Preset.values())
            .filter(possible)
            .filter(preset -> preset != Workload.Preset.AMQP10)
            .toList()
        : presets;
  }

  private BrokerUri broker() {
    try {
      BrokerUri parsed = BrokerUri.parse(uri);
      if (parsed.isLocal()) {
        throw new CommandFailure(CommandFailure.Kind.USAGE, "--uri needs a host");
      }
      return parsed;
    } catch (DefinitionException e) {
      throw new CommandFailure(CommandFailure.Kind.USAGE, "--uri: " + e.getMessage());
    }
  }

  private Workload adjusted(Workload preset) {
    return new Workload(
        preset.shape(),
        Objects.requireNonNullElse(type, preset.type()),
        check(
            "--size",
            Objects.requireNonNullElse(size, preset.size()),
            Sender.MIN_BODY_BYTES,
            Message.MAX_BODY_BYTES),
        check("--queues", Objects.requireNonNullElse(queues, preset.queues()), 1, 10_000),
        preset.persistent(),
        check("--confirms", Objects.requireNonNullElse(confirms, preset.confirms()), 0, 1_000_000),
        check("--rate", Objects.requireNonNullElse(rate, preset.rate()), 0, 10_000_000),
        check(
            "--records",
            Objects.requireNonNullElse(records, preset.records()),
            0,
            Integer.MAX_VALUE),
        preset.backlog(),
        prefetch == null ? preset.prefetch() : check("--prefetch", prefetch, 1, 65_535));
  }

  private static int check(String option, int value, int min, int max) {
    if (value < min || value > max) {
      throw new CommandFailure(
          CommandFailure.Kind.USAGE, "%s must be from %d to %d".formatted(option, min, max));
    }
    return value;
  }

  private static ObjectNode summary(
      Workload.Preset preset, Workload workload, List<Result> results) {
    ObjectNode row = Json.object().put("workload", preset.toString());
    row.put("messages_per_second", median(results, Result::messagesPerSecond));
    if (workload.rate() > 0 && workload.records() == 0) {
      row.put("p50_us", median(results, result -> result.latenciesUs().getValueAtPercentile(50)));
      row.put("p99_us", median(results, result -> result.latenciesUs().getValueAtPercentile(99)));
    }
    return row;
  }

  private static long median(List<Result> results, ToDoubleFunction<Result> figure) {
    return Math.round(results.stream().mapToDouble(figure).sorted().toArray()[results.size() / 2]);
  }
}
