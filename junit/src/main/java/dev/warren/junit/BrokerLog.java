package dev.warren.junit;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows a broker's output, which tells the ports that the system chose for it. */
final class BrokerLog {
  private static final int KEPT_LINES = 1000;
  private static final Pattern AMQP = Pattern.compile("Listening for AMQP 0-9-1 on \\S+:(\\d+)$");
  private static final Pattern HTTP = Pattern.compile("Listening for HTTP on \\S+:(\\d+)$");
  private static final Pattern STARTED = Pattern.compile("] Warren \\S+ started");

  private final Deque<String> lines = new ArrayDeque<>();
  private final CompletableFuture<WarrenBroker> started = new CompletableFuture<>();

  /** Fails if the output ends first. */
  CompletableFuture<WarrenBroker> started() {
    return started;
  }

  void follow(BufferedReader output) {
    int port = 0;
    int managementPort = 0;
    try (output) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        keep(line);
        port = port(AMQP, line, port);
        managementPort = port(HTTP, line, managementPort);
        if (STARTED.matcher(line).find()) {
          started.complete(new WarrenBroker(port, managementPort, this::text));
        }
      }
      started.completeExceptionally(new IOException("the broker ended"));
    } catch (IOException e) {
      started.completeExceptionally(e);
    }
  }

  private static int port(Pattern pattern, String line, int otherwise) {
    Matcher listening = pattern.matcher(line);
    return listening.find() ? Integer.parseInt(listening.group(1)) : otherwise;
  }

  private synchronized void keep(String line) {
    if (lines.size() == KEPT_LINES) {
      lines.removeFirst();
    }
    lines.addLast(line);
  }

  synchronized String text() {
    return String.join("\n", lines);
  }
}
