package dev.warren.launcher;

import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Preloading;
import dev.warren.cli.bench.BenchCommand;
import dev.warren.cli.command.ApiCommand;
import dev.warren.cli.command.AuditCommand;
import dev.warren.cli.command.BindingsCommand;
import dev.warren.cli.command.ClusterCommand;
import dev.warren.cli.command.ConnectionsCommand;
import dev.warren.cli.command.ContractsCommand;
import dev.warren.cli.command.EraseCommand;
import dev.warren.cli.command.ExchangesCommand;
import dev.warren.cli.command.JobsCommand;
import dev.warren.cli.command.LinksCommand;
import dev.warren.cli.command.ParametersCommand;
import dev.warren.cli.command.PermissionsCommand;
import dev.warren.cli.command.PoliciesCommand;
import dev.warren.cli.command.QueuesCommand;
import dev.warren.cli.command.ReloadCommand;
import dev.warren.cli.command.StandbyCommand;
import dev.warren.cli.command.StatusCommand;
import dev.warren.cli.command.StreamsCommand;
import dev.warren.cli.command.TrailCommand;
import dev.warren.cli.command.UsersCommand;
import dev.warren.cli.command.VhostsCommand;
import dev.warren.cli.ctl.CtlCommand;
import dev.warren.cli.migrate.MigrateCommand;
import dev.warren.cli.terminal.OneLine;
import dev.warren.cli.terminal.Terminal;
import dev.warren.launcher.settings.SettingsException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;

/** The {@code warren} command. */
@Command(
    name = "warren",
    description = "A durable, fast AMQP message broker.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Warren.Version.class)
public final class Warren {
  private Warren() {}

  public static void main(String[] args) {
    if (commands(args).stream().allMatch(Warren::onlyCallsTheApi)) {
      Preloading.start();
    } else {
      ConsoleLog.install();
    }
    System.exit(execute(args));
  }

  /** Such a command runs nothing that logs. */
  private static boolean onlyCallsTheApi(Class<?> command) {
    return command == CtlCommand.class
        || command.getPackageName().equals(ApiCommand.class.getPackageName());
  }

  static int execute(String[] args) {
    CommandLine warren = new CommandLine(new Warren());
    commands(args).forEach(warren::addSubcommand);
    return warren
        .setExpandAtFiles(false)
        .setPosixClusteredShortOptionsAllowed(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setUsageHelpLongOptionsMaxWidth(26)
        .setUsageHelpWidth(100)
        .registerConverter(String.class, Warren::intact)
        .setExecutionExceptionHandler(Warren::report)
        .execute(args);
  }

  /**
   * Returns the named subcommand, or else all. Picocli inspects each slowly, which would delay a
   * start.
   */
  private static List<Class<?>> commands(String[] args) {
    String name = args.length == 0 ? "" : args[0];
    if (name.equals("serve")) {
      return List.of(ServeCommand.class);
    } else if (name.equals("--version") && args.length == 1) {
      return List.of();
    }
    List<Class<?>> all =
        List.of(
            ServeCommand.class,
            CheckConfigCommand.class,
            StatusCommand.class,
            QueuesCommand.class,
            StreamsCommand.class,
            TrailCommand.class,
            EraseCommand.class,
            JobsCommand.class,
            ExchangesCommand.class,
            BindingsCommand.class,
            ConnectionsCommand.class,
            UsersCommand.class,
            VhostsCommand.class,
            PermissionsCommand.class,
            PoliciesCommand.class,
            ParametersCommand.class,
            ContractsCommand.class,
            DefinitionsCommand.class,
            BackupCommand.class,
            MigrateCommand.class,
            AuditCommand.class,
            LinksCommand.class,
            ReloadCommand.class,
            ClusterCommand.class,
            StandbyCommand.class,
            CtlCommand.class,
            BenchCommand.class,
            DevClusterCommand.class,
            RecoverClusterCommand.class,
            JournalCommand.class,
            RehearseCommand.class);
    for (Class<?> command : all) {
      if (command.getAnnotation(Command.class).name().equals(name)) {
        return List.of(command);
      }
    }
    return all;
  }

  /** Rejects an argument that the JDK has garbled under a locale without UTF-8. */
  private static String intact(String argument) {
    if (argument.indexOf('\uFFFD') >= 0) {
      throw new TypeConversionException("this locale cannot read it; set LC_ALL=C.UTF-8");
    }
    return argument;
  }

  /** Returns the version in the jar's manifest. */
  static String version() {
    return Objects.requireNonNullElse(
        Warren.class.getPackage().getImplementationVersion(), "(unpackaged)");
  }

  private static int report(Exception failure, CommandLine command, ParseResult parsed) {
    Terminal.note("warren: " + describe(failure));
    return failure instanceof CommandFailure known ? known.exitCode() : ExitCode.SOFTWARE;
  }

  /**
   * Gives only the message of an error that an operator can fix. Anything else is a bug, and keeps
   * its trace.
   */
  private static String describe(Exception failure) {
    if (failure instanceof UncheckedIOException unchecked) {
      return describe(Objects.requireNonNull(unchecked.getCause()));
    }
    if (failure instanceof FileSystemException onFile && onFile.getReason() == null) {
      // The message is a bare path: the class name is all that says what went wrong.
      return failure.toString();
    }
    if (failure instanceof CommandFailure
        || failure instanceof SettingsException
        || failure instanceof IOException) {
      return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }
    return OneLine.trace(failure);
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Warren " + version()};
    }
  }
}
