package dev.warren.management.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.messages.SelectionCount;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/** Serves the console's files from the class path. They hold no data, so they need no login. */
public final class ConsoleRoutes {
  private static final String PREFIX = "/console/";

  /** Leaves no way out of the console's directory, and none to a class file. */
  private static final Pattern FILE = Pattern.compile("[a-z0-9-][a-z0-9/-]*\\.(js|css|svg)");

  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

  /** Where the console's libraries lie in the jars that this module depends on. */
  private static final Map<String, String> LIBRARIES =
      Map.of(
          "lib/preact.js", "/META-INF/resources/webjars/preact/10.28.0/dist/preact.module.js",
          "lib/hooks.js", "/META-INF/resources/webjars/preact/10.28.0/hooks/dist/hooks.module.js",
          "lib/htm.js", "/META-INF/resources/_static/htm/3.1.1/dist/htm.module.js",
          "lib/uplot.js", "/META-INF/resources/webjars/uplot/1.6.30/dist/uPlot.esm.js",
          "lib/uplot.css", "/META-INF/resources/webjars/uplot/1.6.30/dist/uPlot.min.css");

  public void declare(Routes routes) {
    SelectionCount.declare(routes);
    routes.get("/", Rule.ANYONE).blocking(request -> serve("index.html"));
    routes.get(PREFIX + "*", Rule.ANYONE).blocking(request -> serve(fileOf(request)));
  }

  private static String fileOf(Request request) {
    String path = Objects.requireNonNullElse(request.http().path(), "");
    String start = request.options().pathPrefix() + PREFIX;
    String file = path.startsWith(start) ? path.substring(start.length()) : "";
    if (!FILE.matcher(file).matches()) {
      throw HttpError.notFound();
    }
    return file;
  }

  private static Response serve(String file) {
    String text = read(LIBRARIES.getOrDefault(file, file));
    if (file.equals("lib/hooks.js")) {
      // A bare module name needs an import map, which is an inline script, which the CSP forbids.
      text = text.replace("from\"preact\"", "from\"./preact.js\"");
    }
    String type = TYPES.get(file.substring(file.lastIndexOf('.') + 1));
    return Response.bytes(200, type + "; charset=utf-8", text.getBytes(UTF_8));
  }

  private static String read(String resource) {
    try (InputStream in = ConsoleRoutes.class.getResourceAsStream(resource)) {
      return new String(HttpError.found(in).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
