package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.number;
import static dev.warren.cli.terminal.Column.text;
import static dev.warren.cli.terminal.Column.time;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.Terminal;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "jobs", description = "Follow and cancel the jobs that move messages.")
public final class JobsCommand extends ApiCommand implements Runnable {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int POLLS_PER_NOTE = 20;

  @Override
  @Command(name = "list", description = "List running and recent jobs.")
  public void run() {
    list(
        ApiPath.of("jobs"),
        text("ID", "id"),
        time("STARTED", "started_at"),
        text("USER", "user"),
        text("ACTION", "action"),
        text("VHOST", "vhost"),
        Column.of(
            "QUEUE",
            job ->
                job.has("exchange")
                    ? "exchange " + job.path("exchange").asText()
                    : job.path("queue").asText()),
        text("TO", "to"),
        text("STATE", "state"),
        number("DONE", "done"),
        number("SKIPPED", "skipped"),
        text("WAITING FOR", "waiting_for"),
        text("ERROR", "error"));
  }

  @Command(name = "wait", description = "Show a job's progress until it ends.")
  void await(@Parameters(paramLabel = "ID") String id) {
    follow(this, api().get(ApiPath.of("jobs", id)));
  }

  @Command(name = "cancel", description = "Stop a job. What it has done stays done.")
  void cancel(@Parameters(paramLabel = "ID") String id) {
    api().delete(ApiPath.of("jobs", id));
    done("Cancelled job " + id);
  }

  /** Starts a job and, unless it is detached, follows it. */
  static void start(ApiCommand command, ApiPath path, JsonNode request, boolean detach) {
    JsonNode job = command.api().post(path, request);
    if (detach) {
      command.print(job, () -> Terminal.say("Started job " + job.path("id").asText()));
    } else {
      follow(command, job);
    }
  }

  /** Shows a job's progress until it ends, and fails unless it completes. */
  private static void follow(ApiCommand command, JsonNode started) {
    String id = started.path("id").asText();
    JsonNode job = started;
    for (int polls = 1; state(job).equals("running"); polls++) {
      if (polls % POLLS_PER_NOTE == 0) {
        Terminal.note(progress(job));
      }
      LockSupport.parkNanos(POLL_NANOS);
      job = command.api().get(ApiPath.of("jobs", id));
    }
    String summary = progress(job);
    List<String> reasons =
        job.path("skipped_because")
            .valueStream()
            .map(each -> "  " + each.path("count") + " skipped: " + each.path("text").asText())
            .toList();
    command.print(
        job,
        () -> {
          Terminal.say(summary);
          reasons.forEach(Terminal::say);
        });
    if (!state(job).equals("done")) {
      throw new CommandFailure(
          CommandFailure.Kind.REFUSED, "job " + id + ": " + job.path("error").asText(state(job)));
    }
  }

  private static String state(JsonNode job) {
    return job.path("state").asText();
  }

  private static String progress(JsonNode job) {
    return "Job %s (%s) %s: %s of %s looked at, %s done, %s skipped%s"
        .formatted(
            job.path("id").asText(),
            job.path("action").asText(),
            state(job),
            job.path("scanned"),
            job.path("total"),
            job.path("done"),
            job.path("skipped"),
            job.hasNonNull("waiting_for")
                ? "; waiting for " + job.path("waiting_for").asText()
                : "");
  }
}
