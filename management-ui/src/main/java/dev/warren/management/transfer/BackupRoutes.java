package dev.warren.management.transfer;

import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.http.WholeNumber;
import java.util.concurrent.CompletableFuture;

/**
 * Begins a backup, and serves its file part by part, so that no request holds much or lasts long.
 */
public final class BackupRoutes {
  private BackupRoutes() {}

  public static void declare(Routes routes) {
    routes.post("/api/backups", Rule.ADMINISTRATOR, "backup.create").async(BackupRoutes::begin);
    routes.get("/api/backups/:id/parts/:part", Rule.ADMINISTRATOR).async(BackupRoutes::part);
    routes
        .delete("/api/backups/:id", Rule.ADMINISTRATOR, "backup.end")
        .async(
            request ->
                request
                    .broker()
                    .backups()
                    .end(request.path("id"))
                    .thenApply(known -> HttpError.found(known ? Response.NO_CONTENT : null)));
  }

  private static CompletableFuture<Response> begin(Request request) {
    return request
        .broker()
        .backups()
        .begin()
        .thenApply(
            backup -> {
              request.auditAs(backup.id());
              return Response.json(
                  201,
                  Json.object()
                      .put("id", backup.id())
                      .put("timestamp", backup.timeMs())
                      .put("bytes", backup.bytes())
                      .put("parts", backup.parts())
                      .put("encrypted", backup.isEncrypted()));
            });
  }

  private static CompletableFuture<Response> part(Request request) {
    int number = (int) WholeNumber.parse("part", request.path("part"), 0, Integer.MAX_VALUE);
    return request
        .broker()
        .backups()
        .part(request.path("id"), number)
        .thenApply(
            bytes -> {
              if (bytes.length == 0) {
                throw new HttpError(
                    404,
                    "not_found",
                    "there is no such part. A backup ends if it is not read for 2 minutes, or if its node restarts");
              }
              return Response.bytes(200, "application/octet-stream", bytes);
            });
  }
}
