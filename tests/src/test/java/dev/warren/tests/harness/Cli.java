package dev.warren.tests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs {@code bin/warren} as a script would. Each run starts a JVM, so make few. */
public record Cli(Map<String, String> environment, String input) {
  public record Result(int code, String out, String err) {
    public Result expect(int expected) {
      assertThat(code).as("exit code after%n%s%s", out, err).isEqualTo(expected);
      return this;
    }

    public JsonNode json() throws IOException {
      return new ObjectMapper().readTree(expect(0).out);
    }
  }

  public Cli() {
    this(Map.of(), "");
  }

  public static Cli of(Api api) {
    return new Cli().with("WARREN_URL", api.base().toString());
  }

  public Cli with(String variable, String value) {
    Map<String, String> more = new HashMap<>(environment);
    more.put(variable, value);
    return new Cli(more, input);
  }

  public Cli piping(String text) {
    return new Cli(environment, text);
  }

  /** The output of a run that must succeed. */
  public String ok(String... arguments) throws Exception {
    return run(arguments).expect(0).out;
  }

  public Result run(String... arguments) throws Exception {

    var builder = new ProcessBuilder(WarrenProcess.SCRIPT);
    builder.command().addAll(List.of(arguments));
    // The JVM announces the first kind on standard error.
    builder.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPTIONS|WARREN_.*"));
    builder.environment().putAll(environment);
    return run(builder);
  }

  /** Runs any command with this input. */
  public Result run(ProcessBuilder builder) throws Exception {
    Path out = Files.createTempFile("warren-cli", ".out");
    Path err = Files.createTempFile("warren-cli", ".err");
    Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      try (OutputStream in = process.getOutputStream()) {
        in.write(input.getBytes(UTF_8));
      }
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("the command ended").isTrue();
      return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }
}
