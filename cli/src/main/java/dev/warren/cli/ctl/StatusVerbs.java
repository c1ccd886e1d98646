package dev.warren.cli.ctl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * The reports on a node and its cluster, in rabbitmqctl's layout and without its parts on Erlang.
 */
final class StatusVerbs {
  static final List<Verb> ALL =
      List.of(
          new Verb("status", StatusVerbs::status),
          new Verb("cluster_status", StatusVerbs::clusterStatus),
          new Verb("listeners", StatusVerbs::listeners),
          new Verb("version", StatusVerbs::version),
          new Verb("server_version", StatusVerbs::serverVersion));

  /** Collects a report in both of its forms. */
  private static final class Report {
    final ObjectNode json = Json.object();
    final List<String> lines = new ArrayList<>();

    void section(String title, List<String> content) {
      if (!lines.isEmpty()) {
        lines.add("");
      }
      lines.addAll(List.of(title, ""));
      lines.addAll(content.isEmpty() ? List.of("(none)") : content);
    }

    void section(String title, String... content) {
      section(title, List.of(content));
    }

    void tags(String title, String field, JsonNode tags) {
      json.set(field, tags.isEmpty() ? Json.array() : tags);
      section(
          title,
          tags.propertyStream().map(tag -> tag.getKey() + ": " + tag.getValue().asText()).toList());
    }

    void alarms(List<ClusterView.Alarm> alarms) {
      json.putArray("alarms").addAll(alarms.stream().map(ClusterView.Alarm::json).toList());
      section("Alarms", alarms.stream().map(ClusterView.Alarm::line).toList());
    }
  }

  private StatusVerbs() {}

  private static void status(Call call) {
    call.announceOnNode("Status of node {node} ...");
    ClusterView cluster = call.cluster();
    JsonNode node = cluster.targetNode();
    Report report = new Report();
    runtime(report, cluster, node);

    report.json.set("active_plugins", Json.MAPPER.valueToTree(Monitoring.RABBITMQ_PLUGINS));
    List<String> plugins = new ArrayList<>(List.of("Enabled plugins:", ""));
    Monitoring.RABBITMQ_PLUGINS.forEach(name -> plugins.add(" * " + name));
    report.section("Plugins", plugins);

    report.json.set("data_directory", node.path("db_dir"));
    report.section("Data directory", "Node data directory: " + node.path("db_dir").asText());
    report.alarms(cluster.alarms());
    if (cluster.target().equals(cluster.self())) {
      report.tags("Tags", "tags", cluster.overview().path("node_tags"));
    }
    resources(report, node);
    totals(report, call, node);

    report.json.set("listeners", cluster.listenersOf(cluster.target()));
    report.section("Listeners", cluster.listenerLines());
    call.output.result(report.lines, report.json);
  }

  private static void runtime(Report report, ClusterView cluster, JsonNode node) {
    JsonNode overview = cluster.overview();
    ObjectNode json =
        report
            .json
            .put("pid", node.path("os_pid").asLong())
            .put("uptime", node.path("uptime").asLong() / 1000)
            .put("is_under_maintenance", node.path("being_drained").asBoolean())
            .put("product_name", overview.path("product_name").asText())
            .put("product_version", overview.path("product_version").asText())
            .put("rabbitmq_version", cluster.rabbitVersion());
    report.section(
        "Runtime",
        "OS PID: " + json.path("pid"),
        "Uptime (seconds): " + json.path("uptime"),
        "Is under maintenance?: " + json.path("is_under_maintenance"),
        "Product name: " + json.path("product_name").asText(),
        "Product version: " + json.path("product_version").asText(),
        "RabbitMQ version: " + cluster.rabbitVersion(),
        "Node name: " + cluster.target());
  }

  private static void resources(Report report, JsonNode node) {
    ObjectNode json = report.json;
    json.putObject("memory")
        .put("strategy", "rss")
        .putObject("total")
        .set("rss", node.path("mem_used"));
    json.put("vm_memory_calculation_strategy", "rss")
        .set("vm_memory_high_watermark_limit", node.path("mem_limit"));
    json.putObject("vm_memory_high_watermark_setting").set("absolute", node.path("mem_limit"));
    report.section(
        "Memory",
        "Total memory used: " + gigabytes(node, "mem_used"),
        "Calculation strategy: rss",
        "Memory high watermark setting: %1$s, computed to: %1$s"
            .formatted(gigabytes(node, "mem_limit")));

    json.putObject("file_descriptors")
        .put("total_used", node.path("fd_used").asLong())
        .put("total_limit", node.path("fd_total").asLong())
        .put("sockets_used", node.path("sockets_used").asLong());
    report.section(
        "File Descriptors", "Total: " + node.path("fd_used") + ", limit: " + node.path("fd_total"));

    json.put("disk_free_limit", node.path("disk_free_limit").asLong())
        .put("disk_free", node.path("disk_free").asLong());
    report.section(
        "Free Disk Space",
        "Low free disk space watermark: " + gigabytes(node, "disk_free_limit"),
        "Free disk space: " + gigabytes(node, "disk_free"));
  }

  private static String gigabytes(JsonNode node, String field) {
    return String.format(Locale.ROOT, "%.4f", node.path(field).asLong() / 1e9)
            .replaceFirst("0{1,3}$", "")
        + " gb";
  }

  private static void totals(Report report, Call call, JsonNode node) {
    long connections = node.path("sockets_used").asLong();
    long queues = call.cluster().overview().at("/object_totals/queues").asLong();
    int vhosts = call.api().get(ApiPath.of("vhosts").with("columns", "name")).size();
    report
        .json
        .putObject("totals")
        .put("virtual_host_count", vhosts)
        .put("connection_count", connections)
        .put("queue_count", queues);
    report.section(
        "Totals",
        "Connection count: " + connections,
        "Queue count: " + queues,
        "Virtual host count: " + vhosts);
  }

  private static void clusterStatus(Call call) {
    call.announceOnNode("Cluster status of node {node} ...");
    ClusterView cluster = call.cluster();
    List<JsonNode> running =
        cluster.nodes().stream().filter(node -> node.path("running").asBoolean()).toList();
    List<String> names = running.stream().map(ClusterView::nameOf).toList();
    String clusterName = cluster.overview().path("cluster_name").asText();

    Report report = new Report();
    report.json.put("cluster_name", clusterName);
    report.section(
        "Basics",
        "Cluster name: " + clusterName,
        "Total CPU cores available cluster-wide: "
            + running.stream().mapToInt(node -> node.path("processors").asInt()).sum());
    report.tags("Cluster Tags", "cluster_tags", cluster.overview().path("cluster_tags"));
    report.json.set("disk_nodes", Json.MAPPER.valueToTree(cluster.names()));
    report.json.putArray("ram_nodes");
    report.section("Disk Nodes", cluster.names());
    report.json.set("running_nodes", Json.MAPPER.valueToTree(names));
    report.section("Running Nodes", names);
    eachNode(report, cluster, running);
    report.alarms(cluster.alarms());
    report.json.putObject("partitions");
    report.section("Network Partitions");

    List<String> listeners = new ArrayList<>();
    for (String name : names) {
      ArrayNode own = cluster.listenersOf(name);
      report.json.withObjectProperty("listeners").set(name, own);
      own.forEach(
          each -> listeners.add("Node: " + name + ", interface: " + ClusterView.describe(each)));
    }
    report.section("Listeners", listeners);

    JsonNode flags = call.api().get(ApiPath.of("feature-flags"));
    report.json.set("feature_flags", flags);
    report.section(
        "Feature flags",
        flags
            .valueStream()
            .map(
                flag ->
                    "Flag: "
                        + flag.path("name").asText()
                        + ", state: "
                        + flag.path("state").asText())
            .toList());
    call.output.result(report.lines, report.json);
  }

  private static void eachNode(Report report, ClusterView cluster, List<JsonNode> running) {
    List<String> versions = new ArrayList<>();
    List<String> cores = new ArrayList<>();
    List<String> maintenance = new ArrayList<>();
    for (JsonNode node : running) {
      String name = ClusterView.nameOf(node);
      String state =
          (node.path("being_drained").asBoolean() ? "marked for" : "not under") + " maintenance";
      report
          .json
          .withObjectProperty("versions")
          .putObject(name)
          .put("rabbitmq_name", "RabbitMQ")
          .put("rabbitmq_version", cluster.rabbitVersion());
      report.json.withObjectProperty("cpu_cores").set(name, node.path("processors"));
      report.json.withObjectProperty("maintenance_status").put(name, state);
      versions.add(name + ": RabbitMQ " + cluster.rabbitVersion() + " on Warren");
      cores.add("Node: " + name + ", available CPU cores: " + node.path("processors"));
      maintenance.add("Node: " + name + ", status: " + state);
    }
    report.section("Versions", versions);
    report.section("CPU Cores", cores);
    report.section("Maintenance status", maintenance);
  }

  private static void listeners(Call call) {
    call.announceOnNode("Asking node {node} to report its protocol listeners ...");
    ClusterView cluster = call.cluster();
    call.output.result(
        cluster.listenerLines(),
        Output.ok()
            .put("node", cluster.target())
            .set("listeners", cluster.listenersOf(cluster.target())));
  }

  /** This is the tool's own version, so no node needs to run. */
  private static void version(Call call) {
    String version = Monitoring.RABBITMQ_VERSION;
    call.output.result(
        List.of(version), Output.ok().set("value", Json.object().put("version", version)));
  }

  private static void serverVersion(Call call) {
    call.announceOnNode("Asking node {node} for its RabbitMQ version...");
    String version = call.cluster().rabbitVersion();
    call.output.result(List.of(version), Output.ok().put("value", version));
  }
}
