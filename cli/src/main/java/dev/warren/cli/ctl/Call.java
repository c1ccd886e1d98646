package dev.warren.cli.ctl;

import dev.warren.cli.api.Api;
import dev.warren.cli.api.ApiOptions;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.command.PolicyScope;
import dev.warren.cli.command.VhostMetadata;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A parsed rabbitmqctl command line, whose flags may come before, between or after its words. */
final class Call {
  @Parameters(index = "0", paramLabel = "COMMAND", description = "Such as add_user or list_queues.")
  String verb = "";

  @Parameters(index = "1..*", paramLabel = "ARGUMENT")
  List<String> arguments = new ArrayList<>();

  @Option(
      names = {"-p", "--vhost"},
      paramLabel = "NAME",
      description = "The virtual host (default: /).")
  String vhost = "/";

  @Option(names = "--global", description = "In all virtual hosts, or for all users.")
  boolean global;

  @Option(names = "--user", paramLabel = "NAME", description = "For list_user_limits.")
  @Nullable String user;

  @Option(names = "--pre-hashed-password", description = "For add_user.")
  boolean preHashed;

  @Option(
      names = {"-e", "--if-empty"},
      description = "For delete_queue. For plugins list, -e means all that are enabled.")
  boolean ifEmpty;

  @Option(names = "--if-unused", description = "For delete_queue.")
  boolean ifUnused;

  @Option(names = "--only-down", description = "For federation_status.")
  boolean onlyDown;

  @Option(
      names = {"-n", "--node"},
      paramLabel = "NAME",
      description = "The node for status, drain and revive. One of another cluster is refused.")
  @Nullable String node;

  @Option(names = "--online", description = "For list_queues: those that are not down.")
  boolean online;

  @Option(names = "--offline", description = "For list_queues: those that are down.")
  boolean offline;

  @Option(names = "--local", description = "For list_queues: those that the node leads.")
  boolean local;

  @Option(
      names = {"-E", "--enabled"},
      description = "For plugins list: those enabled by name.")
  boolean explicitOnly;

  @Option(
      names = {"-m", "--minimal"},
      description = "For plugins list: names only.")
  boolean minimal;

  @Option(names = "--within", paramLabel = "N", description = "For check_certificate_expiration.")
  int within = 4;

  @Option(
      names = "--unit",
      paramLabel = "NAME",
      description = "For the same: days, weeks, months or years.")
  String unit = "weeks";

  /** Scripts pass these options, which mean nothing without Erlang. */
  @Option(
      names = {"-l", "--longnames", "--implicitly-enabled"},
      hidden = true)
  boolean ignoredFlag;

  @Option(
      names = {"--erlang-cookie", "-P", "--pid"},
      hidden = true)
  List<String> ignoredValues = new ArrayList<>();

  @Mixin final Output output = new Output();
  @Mixin final PolicyScope policyScope = new PolicyScope();
  @Mixin final VhostMetadata vhostMetadata = new VhostMetadata();
  @Mixin private final ApiOptions apiOptions = new ApiOptions();

  private @Nullable ClusterView cluster;

  /** Returns what the node says of itself and its cluster, which is asked for once. */
  ClusterView cluster() {
    if (cluster == null) {
      cluster = new ClusterView(api(), node);
    }
    return cluster;
  }

  /** A command that {@code -n} sends to another cluster must not be carried out on this one. */
  void refuseForeignNode() {
    if (node != null && node.contains("@") && !isOnThisMachine(node)) {
      cluster().requireWantedIsHere();
    }
  }

  private static boolean isOnThisMachine(String node) {
    String own;
    try {
      own = InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException notInDns) {
      own = System.getenv().getOrDefault("HOSTNAME", "localhost");
    }
    return ClusterView.isSameHost(node, "localhost") || ClusterView.isSameHost(node, own);
  }

  Duration timeout(Duration usual) {
    return apiOptions.timeout(usual);
  }

  /** Prints an opening line, with the node's name in place of {@code {node}}. */
  void announceOnNode(String text) {
    if (output.informs()) {
      output.inform(onNode(text));
    }
  }

  String onNode(String text) {
    return text.replace("{node}", cluster().target());
  }

  Api api() {
    return apiOptions.api();
  }

  String argument(int index) {
    return arguments.get(index);
  }

  /** Prints the line that says what is about to happen. */
  void announce(String text) {
    output.inform(text + " ...");
  }

  /** Returns the columns that the arguments name, or else the default ones. */
  List<String> columns(String byDefault) {
    List<String> named =
        arguments.stream()
            .flatMap(word -> List.of(word.split(",")).stream())
            .filter(word -> !word.isEmpty())
            .toList();
    return named.isEmpty() ? List.of(byDefault.split(" ")) : named;
  }

  void requireUser(String name) {
    if (api().find(ApiPath.of("users", name)).isEmpty()) {
      throw new CtlFailure(CtlFailure.NO_USER, "User " + quoted(name) + " does not exist");
    }
  }

  String inVhost() {
    return " in vhost " + quoted(vhost);
  }

  String forVhost() {
    return " for vhost " + quoted(vhost);
  }

  static String quoted(Object text) {
    return "\"" + text + "\"";
  }
}
