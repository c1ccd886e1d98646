package dev.warren.example;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;

/** The steps that an operator takes with the {@code warren} command. */
record Operations(Site site, Site peer) {
  private static final String SCHEMA =
      """
      {"type": "object", "required": ["id", "name", "department"%s], "additionalProperties": false,
       "properties": {
         "id": {"type": "integer", "minimum": 1},
         "name": {"type": "string", "minLength": 1, "maxLength": 200},
         "department": {"enum": ["Finance", "Research", "Sales"]},
         "email": {"type": "string", "format": "email"}}}
      """;

  /** The script removes this directory at the end. */
  private static final Path SCRATCH = Path.of(System.getenv("EXAMPLE_DATA"));

  void changeTheContract() throws Exception {
    String optional =
        Files.writeString(SCRATCH.resolve("optional.json"), SCHEMA.formatted("")).toString();
    String required =
        Files.writeString(SCRATCH.resolve("required.json"), SCHEMA.formatted(", \"email\""))
            .toString();
    System.out.println("   An optional field breaks nothing, and becomes version 2.");
    warren(0, "Set contract", "contracts", "set", "employee", "hr", optional);
    System.out.println(
        "   Requiring it is refused, and a trial on the stream shows whom it would hit.");
    warren(1, "$.email is now required", "contracts", "set", "employee", "hr", required);
    warren(1, "$.email", "contracts", "try", "employee", "employees", required);
    System.out.println("   The mesh shows that " + peer.name() + " has no such contract.");
    warren(1, "only here", "contracts", "sites");
  }

  void backUpAndRestore() throws Exception {
    String file = SCRATCH.resolve(site.name() + ".backup").toString();
    String restored = SCRATCH.resolve("restored").toString();
    warren(0, "Wrote", "backup", "create", file);
    warren(0, "Restored", "backup", "restore", file, "--data-dir", restored);
  }

  /** This site, a standby, takes over from its peer, shows what it has, and hands back. */
  void switchOverAndBack(Callable<?> whileItServes) throws Exception {
    awaitFollowing(site);
    warren(0, "following", "standby", "status");
    warren(0, "This site is the primary", "standby", "switchover");
    whileItServes.call();
    System.out.println(
        "   " + peer.name() + " now follows its former standby, and takes over again.");
    awaitFollowing(site);
    warren(0, "This site is the standby", "standby", "switchover");
  }

  private static void awaitFollowing(Site either) throws Exception {
    Checks.await(
        "the standby follows",
        () -> either.api("GET", "/standby", "").path("state").asText().equals("following"));
  }

  private void warren(int exitCode, String expected, String... arguments) throws Exception {
    var builder = new ProcessBuilder(System.getenv("EXAMPLE_WARREN")).redirectErrorStream(true);
    builder.command().addAll(List.of(arguments));
    builder.environment().put("WARREN_URL", site.url());
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    String command = "warren " + String.join(" ", arguments);
    System.out.print(("$ " + command + "\n" + output).replace(SCRATCH + "/", "").indent(3));
    Checks.check("The exit code of " + command, exitCode, process.waitFor());
    Checks.check("Its output has '" + expected + "'", true, output.contains(expected));
  }
}
