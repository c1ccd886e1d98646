package dev.warren.launcher;

import dev.warren.broker.Broker;
import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.Permission;
import dev.warren.broker.access.User;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.codec.FieldTable;
import dev.warren.launcher.settings.BootImport;
import dev.warren.launcher.settings.FirstStart;
import dev.warren.launcher.settings.Settings;
import java.io.IOException;
import java.util.List;

/** Gives a starting broker its definitions or, if it is new, a default virtual host and user. */
final class Seed {
  private Seed() {}

  static void plant(Broker broker, Settings settings) throws IOException {
    BootImport definitions = settings.bootImport();
    if (!definitions.paths().isEmpty()) {
      new DefinitionFiles(definitions.paths()).importAtStart(broker);
    } else if (!broker.topology().isSeeded()) {
      plantDefaults(broker, settings.firstStart());
    }
  }

  private static void plantDefaults(Broker broker, FirstStart first) {
    String password = first.password().reveal();
    PasswordHash hash =
        first.isGuest() ? PasswordHash.ofWellKnown(password) : PasswordHash.of(password);
    User user = new User(first.user(), hash, first.tags(), FieldTable.EMPTY);
    FirstStart.Permissions may = first.permissions();
    Permission permission =
        new Permission(first.vhost(), first.user(), may.configure(), may.write(), may.read());
    broker
        .topologyLog()
        .commit(
            List.of(
                new Change.PutVhost(VhostDefinition.named(first.vhost())),
                new Change.PutUser(user),
                new Change.PutPermission(permission),
                new Change.Seeded()))
        .join();
    broker.logins().remember(user, password);
  }
}
