package dev.warren.cli.ctl;

import static dev.warren.cli.ctl.Call.quoted;

import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Document;
import dev.warren.cli.api.ApiOptions;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.SecretJson;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The rabbitmqctl commands for a node, its cluster and its definitions. */
final class NodeVerbs {
  static final List<Verb> ALL =
      List.of(
          new Verb("await_startup", NodeVerbs::awaitStartup),
          new Verb("wait [pid_file]", NodeVerbs::awaitStartup),
          new Verb("await_online_nodes <count>", NodeVerbs::awaitNodes),
          new Verb("forget_cluster_node <node>", NodeVerbs::forget),
          new Verb("set_cluster_name <name>", NodeVerbs::setClusterName),
          new Verb("export_definitions <file|->", NodeVerbs::exportDefinitions),
          new Verb("import_definitions [file]", NodeVerbs::importDefinitions));

  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private NodeVerbs() {}

  private static void awaitStartup(Call call) {
    ApiPath ready = ApiPath.of("health", "checks", "ready-to-serve-clients");
    await(
        call.timeout(ApiOptions.USUAL_TIMEOUT),
        "the node is not ready",
        () -> call.api().get(ready).path("status").asText().equals("ok"));
  }

  private static void awaitNodes(Call call) {
    if (!call.argument(0).matches("\\d{1,9}")) {
      throw new CtlFailure(CtlFailure.USAGE, "the count must be a whole number");
    }
    int count = Integer.parseInt(call.argument(0));
    Duration timeout = call.timeout(ApiOptions.USUAL_TIMEOUT);
    call.output.inform(
        "Will wait for at least %s nodes to join the cluster. Timeout: %s seconds."
            .formatted(count, timeout.toSeconds()));
    await(
        timeout,
        "too few nodes are running",
        () ->
            Json.filter(
                        call.api().get(ApiPath.of("nodes")),
                        node -> node.path("running").asBoolean())
                    .size()
                >= count);
  }

  /** Polls for a condition. A node that does not answer may be starting, so it is asked again. */
  static void await(Duration timeout, String unmet, BooleanSupplier condition) {
    long deadline = System.nanoTime() + timeout.toNanos();
    String reason;
    do {
      try {
        if (condition.getAsBoolean()) {
          return;
        }
        reason = unmet;
      } catch (CommandFailure failure) {
        if (failure.kind() != CommandFailure.Kind.UNREACHABLE) {
          throw failure;
        }
        reason = failure.getMessage();
      }
      LockSupport.parkNanos(POLL_NANOS);
    } while (System.nanoTime() - deadline < 0);
    throw new CtlFailure(CtlFailure.TIMED_OUT, "Timed out: " + reason);
  }

  /** Takes only an exact name. With a host, a second run could remove the node's neighbour. */
  private static void forget(Call call) {
    String node = call.argument(0);
    call.output.inform("Removing node " + node + " from the cluster");
    if (!call.cluster().names().contains(node)) {
      throw call.cluster().noNode(node);
    }
    call.api().delete(ApiPath.of("nodes", node));
  }

  private static void setClusterName(Call call) {
    call.announce("Setting cluster name to " + call.argument(0));
    call.api().put(ApiPath.of("cluster-name"), Json.object().put("name", call.argument(0)));
  }

  private static void exportDefinitions(Call call) throws IOException {
    Path file = call.argument(0).equals("-") ? null : Path.of(call.argument(0));
    if (file == null) {
      call.output.bypass();
    } else {
      call.announce("Exporting definitions in JSON to a file at " + quoted(file));
    }
    SecretJson.write(call.api().get(ApiPath.of("definitions")), file);
  }

  private static void importDefinitions(Call call) throws IOException {
    boolean piped = call.arguments.isEmpty();
    String origin = piped ? "standard input" : call.argument(0);
    call.announce(
        "Importing definitions in JSON from " + (piped ? origin : "a file at " + quoted(origin)));
    try (InputStream in = piped ? System.in : Files.newInputStream(Path.of(origin))) {
      Document document = Document.parse(origin, in.readNBytes(Document.MAX_BYTES + 1));
      call.api().post(ApiPath.of("definitions"), document.root());
    } catch (DefinitionException e) {
      throw new CtlFailure(CtlFailure.DATA_ERROR, String.valueOf(e.getMessage()));
    }
  }
}
