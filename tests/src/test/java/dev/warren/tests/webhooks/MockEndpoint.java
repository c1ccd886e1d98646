package dev.warren.tests.webhooks;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.warren.tests.harness.Messages;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;

/** An HTTP server on loopback that notes each request, and answers 204 unless told otherwise. */
public final class MockEndpoint implements AutoCloseable {
  /** A request that has arrived. */
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  public record Call(
      String line, Headers headers, byte[] bytes, long nanos, HttpExchange exchange) {
    public String body() {
      return Messages.text(bytes);
    }

    public String header(String name) {
      return String.join("|", headers.getOrDefault(name, List.of()));
    }

    /** Answers 200 with this body, and returns what a script then has to. */
    public int reply(String text) throws IOException {
      byte[] answer = text.getBytes(StandardCharsets.UTF_8);
      exchange.sendResponseHeaders(200, answer.length);
      exchange.getResponseBody().write(answer);
      return 0;
    }

    public int attempt() {
      return Integer.parseInt(header("x-warren-attempt"));
    }
  }

  /** Gives the status, or 0 once it has dealt with the exchange itself. */
  public interface Script {
    int answer(Call call) throws Exception;
  }

  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final List<Call> calls = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private volatile Script script = call -> 204;

  public MockEndpoint() throws IOException {
    this(HttpServer.create(ANY_PORT, 0));
  }

  public static MockEndpoint overTls(SSLContext context) throws IOException {
    HttpsServer server = HttpsServer.create(ANY_PORT, 0);
    server.setHttpsConfigurator(new HttpsConfigurator(context));
    return new MockEndpoint(server);
  }

  private MockEndpoint(HttpServer server) {
    this.server = server;
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Script current = script;
      var call =
          new Call(
              exchange.getRequestMethod() + " " + exchange.getRequestURI(),
              exchange.getRequestHeaders(),
              exchange.getRequestBody().readAllBytes(),
              System.nanoTime(),
              exchange);
      calls.add(call);
      int status = current.answer(call);
      if (status != 0) {
        exchange.sendResponseHeaders(status, -1);
      }
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  public void answer(Script next) {
    script = next;
  }

  public int port() {
    return server.getAddress().getPort();
  }

  public String url() {
    return "http://127.0.0.1:" + port();
  }

  public List<Call> calls() {
    return List.copyOf(calls);
  }

  /** Each as its body and attempt, such as {@code a#2}. */
  public List<String> tries() {
    return calls.stream().map(call -> call.body() + "#" + call.attempt()).toList();
  }

  public List<Call> await(int count) {
    eventually(() -> assertThat(calls).hasSizeGreaterThanOrEqualTo(count));
    return calls();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
