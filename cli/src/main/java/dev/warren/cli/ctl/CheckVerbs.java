package dev.warren.cli.ctl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The health checks of rabbitmq-diagnostics, which probes and monitoring scripts run. */
final class CheckVerbs {
  static final List<Verb> ALL =
      List.of(
          new Verb("ping", CheckVerbs::ping),
          new Verb("check_running", CheckVerbs::checkRunning),
          new Verb("is_running", CheckVerbs::isRunning),
          new Verb("node_health_check", CheckVerbs::checkRunning),
          new Verb("alarms", CheckVerbs::alarms),
          new Verb("check_alarms", call -> checkAlarms(call, false)),
          new Verb("check_local_alarms", call -> checkAlarms(call, true)),
          new Verb("check_port_listener <port>", CheckVerbs::portListener),
          new Verb("check_protocol_listener <protocol>", CheckVerbs::protocolListener),
          new Verb("check_port_connectivity", CheckVerbs::portConnectivity),
          new Verb("check_virtual_hosts", CheckVerbs::virtualHosts),
          new Verb("check_certificate_expiration", CheckVerbs::certificates));

  private static final String RUNNING = "RabbitMQ on node {node} is fully booted and running";
  private static final String BOOTING =
      "RabbitMQ on node {node} is not running or has not fully booted yet";
  private static final String NO_ALARMS = "Node {node} reported no alarms, local or clusterwide";

  private CheckVerbs() {}

  private static void ping(Call call) {
    call.announceOnNode("Will ping {node}. This only checks if the OS process is running.");
    if (call.node != null) {
      call.cluster().targetNode();
    }
    call.api().get(ApiPath.of("whoami"));
    call.output.passed("Ping succeeded", Json.object().put("message", "Ping succeeded"));
  }

  /** A node that is drained or full still runs, and a liveness probe must not end it. */
  private static boolean hasBooted(Call call) {
    return call.cluster()
        .listenersOf(call.cluster().target())
        .valueStream()
        .anyMatch(listener -> listener.path("protocol").asText().startsWith("amqp"));
  }

  private static void checkRunning(Call call) {
    call.announceOnNode("Checking if RabbitMQ is running on node {node} ...");
    if (!hasBooted(call)) {
      throw new CtlFailure(CtlFailure.UNAVAILABLE, call.onNode(BOOTING));
    }
    call.output.passed(call.onNode(RUNNING), Json.object().put("message", call.onNode(RUNNING)));
  }

  private static void isRunning(Call call) {
    call.announceOnNode("Asking node {node} for its status ...");
    boolean booted = hasBooted(call);
    String message = call.onNode(booted ? RUNNING : BOOTING);
    call.output.result(
        List.of(message), Json.object().put("result", booted).put("message", message));
  }

  private static List<String> alarmLines(Call call, Predicate<String> ofNode) {
    return call.cluster().alarms().stream()
        .filter(alarm -> ofNode.test(alarm.node()))
        .map(ClusterView.Alarm::line)
        .toList();
  }

  private static void alarms(Call call) {
    call.announceOnNode("Asking node {node} to report any known resource alarms ...");
    String target = call.cluster().target();
    List<String> all = alarmLines(call, node -> true);
    ObjectNode json = Output.ok();
    if (all.isEmpty()) {
      json.put("node", target).putArray("alarms");
    } else {
      json.put("message", call.onNode("Node {node} reported alarms"));
      json.set("local", Json.MAPPER.valueToTree(alarmLines(call, target::equals)));
      json.set("global", Json.MAPPER.valueToTree(alarmLines(call, node -> !node.equals(target))));
    }
    call.output.result(all.isEmpty() ? List.of(call.onNode(NO_ALARMS)) : all, json);
  }

  private static void checkAlarms(Call call, boolean local) {
    call.announceOnNode("Asking node {node} to report any local resource alarms ...");
    String target = ClusterView.nameOf(call.cluster().targetNode());
    List<String> found = alarmLines(call, node -> !local || node.equals(target));
    if (!found.isEmpty()) {
      throw CtlFailure.finding(String.join("; ", found));
    }
    call.output.passed(
        call.onNode(local ? "Node {node} reported no local alarms" : NO_ALARMS), Output.ok());
  }

  private static void portListener(Call call) {
    String port = call.argument(0);
    call.announceOnNode(
        "Asking node {node} if there's an active listener on port " + port + " ...");
    JsonNode check = call.cluster().check("port-listener", port);
    if (!ClusterView.hasPassed(check)) {
      throw CtlFailure.finding(
          call.onNode("No listener for port " + port + " is active on node {node}.")
              + " Found listeners that use the following ports: "
              + joined(check.path("ports")));
    }
    call.output.passed(
        call.onNode("A listener for port " + port + " is running on node {node}."),
        Output.ok().put("node", call.cluster().target()).put("port", Integer.parseInt(port)));
  }

  private static void protocolListener(Call call) {
    String protocol = call.argument(0);
    call.announceOnNode(
        "Asking node {node} if there's an active listener for protocol " + protocol + " ...");
    JsonNode check = call.cluster().check("protocol-listener", protocol);
    if (!ClusterView.hasPassed(check)) {
      throw new CtlFailure(
          CtlFailure.UNAVAILABLE,
          call.onNode("No listener for protocol " + protocol + " is active on node {node}.")
              + " Found listeners for the following protocols: "
              + joined(check.path("protocols")));
    }
    call.output.passed(
        call.onNode("A listener for protocol " + protocol + " is running on node {node}."),
        Output.ok().put("node", call.cluster().target()).put("protocol", protocol));
  }

  private static void portConnectivity(Call call) throws IOException {
    call.announceOnNode(
        "Testing TCP connections to all active listeners on node {node} using hostname resolution ...");
    call.cluster().requireTargetAnswers();
    InetAddress apiHost = InetAddress.getByName(call.api().host());
    SortedSet<Integer> ports = new TreeSet<>();
    for (JsonNode listener : call.cluster().listenersOf(call.cluster().target())) {
      InetAddress bound = InetAddress.getByName(listener.path("interface").asText());
      int port = listener.path("port").asInt();
      // From another machine, a listener on the node's loopback is out of reach by design.
      if (!bound.isLoopbackAddress() || apiHost.isLoopbackAddress()) {
        connect(call, new InetSocketAddress(bound.isAnyLocalAddress() ? apiHost : bound, port));
        ports.add(port);
      }
    }
    JsonNode reached = Json.MAPPER.valueToTree(ports);
    call.output.passed(
        call.onNode(
            "Successfully connected to ports "
                + joined(reached)
                + " on node {node} (using node hostname resolution)"),
        Output.ok().put("node", call.cluster().target()).set("ports", reached));
  }

  private static void connect(Call call, InetSocketAddress address) {
    String where = address.getHostString() + ":" + address.getPort();
    call.output.inform("Will connect to " + where);
    try (Socket socket = new Socket()) {
      socket.connect(address, (int) Math.min(Integer.MAX_VALUE, call.api().timeout().toMillis()));
    } catch (IOException e) {
      throw CtlFailure.finding("Connection to " + where + " failed: " + e.getMessage());
    }
  }

  private static void virtualHosts(Call call) {
    call.announceOnNode("Checking if all vhosts are running on node {node} ...");
    JsonNode check = call.cluster().check("virtual-hosts");
    if (!ClusterView.hasPassed(check)) {
      throw new CtlFailure(
          CtlFailure.UNAVAILABLE,
          call.onNode("Some virtual hosts on node {node} are down: ")
              + joined(check.path("virtual-hosts")));
    }
    call.output.passed(call.onNode("Node {node} reported all vhosts as running"), Output.ok());
  }

  private static void certificates(Call call) {
    call.announceOnNode("Checking certificate expiration for all certificates on node {node} ...");
    JsonNode check =
        call.cluster().check("certificate-expiration", Integer.toString(call.within), call.unit);
    if (!ClusterView.hasPassed(check)) {
      throw CtlFailure.finding("Certificates expiring: " + check.path("expired"));
    }
    String unit = call.within == 1 ? call.unit.replaceFirst("s$", "") : call.unit;
    call.output.passed(
        "No certificates are expiring within " + call.within + " " + unit + ".", Output.ok());
  }

  private static String joined(JsonNode values) {
    return values.valueStream().map(JsonNode::asText).collect(Collectors.joining(", "));
  }
}
