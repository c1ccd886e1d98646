package dev.warren.launcher;

import dev.warren.launcher.settings.SettingsException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The {@code warren} command. */
@Command(
    name = "warren",
    description = "A durable, fast AMQP 0-9-1 message broker.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Warren.Version.class,
    subcommands = {
      ServeCommand.class,
      DefinitionsCommand.class,
      DevClusterCommand.class,
      RecoverClusterCommand.class,
      RehearseCommand.class
    })
public final class Warren {
  private Warren() {}

  public static void main(String[] args) {
    ConsoleLog.install();
    System.exit(
        new CommandLine(new Warren())
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler(Warren::report)
            .execute(args));
  }

  /** The version in the jar's manifest. */
  static String version() {
    return Objects.requireNonNullElse(
        Warren.class.getPackage().getImplementationVersion(), "(unpackaged)");
  }

  private static int report(Exception failure, CommandLine command, ParseResult parsed) {
    command.getErr().println("warren: " + OneLine.of(describe(failure)));
    return ExitCode.SOFTWARE;
  }

  /** What an operator can mend gets its message. Anything else is a bug, and keeps its trace. */
  private static String describe(Exception failure) {
    if (failure instanceof FileSystemException onFile && onFile.getReason() == null) {
      // The message is a bare path: the class name is all that says what went wrong.
      return failure.toString();
    }
    if (failure instanceof SettingsException || failure instanceof IOException) {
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
