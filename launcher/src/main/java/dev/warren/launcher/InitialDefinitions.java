package dev.warren.launcher;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.Broker;
import dev.warren.broker.access.LoopbackUsers;
import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.Permission;
import dev.warren.broker.access.User;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.NodeRules;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.codec.FieldTable;
import dev.warren.launcher.settings.BootImport;
import dev.warren.launcher.settings.FirstStart;
import dev.warren.launcher.settings.Settings;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a starting broker its definitions or, if it is new, a default virtual host and user. */
final class InitialDefinitions {
  private static final Logger LOG = LoggerFactory.getLogger(InitialDefinitions.class);

  private static final String MARKER = "node_initialized.marker";

  private InitialDefinitions() {}

  static void apply(Broker broker, Settings settings, Path dataDir) throws IOException {
    BootImport definitions = settings.bootImport();
    Path marker = dataDir.resolve(MARKER);
    if (definitions.refusesReset() && Files.exists(marker) && !broker.topology().isSeeded()) {
      throw new IOException(
          "this node has run before and now has no definitions, and prevent_startup_if_node_was_reset is true. Restore its data, or delete "
              + marker
              + " to start empty");
    }
    if (definitions.isWanted()) {
      importFiles(broker, definitions);
    } else if (!broker.topology().isSeeded()) {
      createDefaults(broker, settings.firstStart());
    }
    setClusterTags(broker, settings.labels().clusterTags());
    // It comes last, so that a first start which fails does not count as one.
    if (definitions.refusesReset() && !Files.exists(marker)) {
      Files.createFile(marker);
    }
  }

  /** Imports the files. An error stops only a new node, since any other may hold messages. */
  private static void importFiles(Broker broker, BootImport definitions) throws IOException {
    try {
      DefinitionFiles.of(definitions).importAtStart(broker);
    } catch (IOException e) {
      if (!broker.topology().isSeeded()) {
        throw e;
      }
      LOG.error(
          "No definitions were imported, and the node starts with those that it has: {}",
          e instanceof FileSystemException ? e.toString() : e.getMessage());
    }
  }

  private static void createDefaults(Broker broker, FirstStart first) throws IOException {
    String password = first.password().reveal();
    NodeRules rules = broker.services().rules();
    // The well-known password works from this machine only, and is how the first real user is made.
    String objection =
        password.equals(LoopbackUsers.GUEST) ? null : rules.passwordRule().objectionTo(password);
    if (objection != null) {
      throw new IOException("default_pass is refused by credential_validator: " + objection);
    }
    PasswordHash hash =
        first.isGuest() && rules.passwordHashing() == PasswordHash.Algorithm.PBKDF2
            ? PasswordHash.ofWellKnown(password)
            : PasswordHash.of(rules.passwordHashing(), password);
    User user = new User(first.user(), hash, first.tags(), FieldTable.EMPTY);
    FirstStart.Permissions may = first.permissions();
    Permission permission =
        new Permission(first.vhost(), first.user(), may.configure(), may.write(), may.read());
    VhostDefinition vhost = VhostDefinition.named(first.vhost());
    List<Change> changes =
        new ArrayList<>(List.of(new Change.PutVhost(vhost), new Change.PutUser(user)));
    changes.addAll(rules.defaultsFor(vhost, first.user()::equals));
    changes.add(new Change.PutPermission(permission));
    changes.add(new Change.Seeded());
    broker.topologyLog().commit(changes).join();
    broker.logins().remember(user, password);
  }

  private static void setClusterTags(Broker broker, Map<String, String> tags) {
    if (tags.isEmpty()) {
      return;
    }
    ObjectNode value = JsonNodeFactory.instance.objectNode();
    tags.forEach(value::put);
    Parameter wanted = new Parameter(Parameter.GLOBAL, "", "cluster_tags", value.toString());
    if (!wanted.equals(broker.topology().parameter(Parameter.GLOBAL, "", wanted.name()))) {
      broker.topologyLog().commit(List.of(new Change.PutParameter(wanted))).join();
    }
  }
}
