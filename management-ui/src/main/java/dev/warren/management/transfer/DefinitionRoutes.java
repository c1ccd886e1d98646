package dev.warren.management.transfer;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.User;
import dev.warren.broker.json.Document;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.NodeRules;
import dev.warren.management.definitions.ContractRevision;
import dev.warren.management.definitions.Export;
import dev.warren.management.definitions.Import;
import dev.warren.management.definitions.ImportPlan;
import dev.warren.management.definitions.RabbitMqExport;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.users.AccountChanges;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Exports and imports definitions, of the whole broker or of one virtual host. */
public final class DefinitionRoutes {
  private static final Logger LOG = LoggerFactory.getLogger(DefinitionRoutes.class);
  private static final long COMMIT_SECONDS = 90;

  private DefinitionRoutes() {}

  public static void declare(Routes routes) {
    for (String path :
        List.of("/api/definitions", "/api/definitions/:vhost", "/api/all-configuration")) {
      routes.get(path, Rule.ADMINISTRATOR).blocking(DefinitionRoutes::export);
      routes
          .post(path, Rule.ADMINISTRATOR, "definitions.import")
          .auditedByHandler()
          .oneAtATime(DefinitionRoutes::load);
    }
  }

  private static Response export(Request request) {
    ObjectNode definitions =
        request.hasPath("vhost")
            ? Export.vhost(request.topology(), request.vhost())
            : Export.all(request.topology());
    RabbitMqExport.Target target =
        Fields.of(Json.object().put("for", request.query("for")))
            .choice("for", RabbitMqExport.Target.class);
    if (target != null) {
      RabbitMqExport portable = RabbitMqExport.of(definitions, target);
      definitions = portable.definitions().set("warnings", Json.texts(portable.warnings()));
    }
    Response answer = Response.json(definitions);
    String file = request.query("download");
    return file == null
        ? answer
        : answer.with(
            "content-disposition", "attachment; filename=" + file.replaceAll("[^\\w.-]", "_"));
  }

  private static Response load(Request request) {
    boolean dryRun = request.flag("dry_run");
    boolean wantsWarnings = request.flag("warnings");
    ImportPlan plan = check(request);
    List<ImportPreview.Effect> effects = ImportPreview.of(request.topology(), plan);
    AccountChanges accounts = AccountChanges.check(request, plan.changes());
    if (dryRun) {
      request.auditAs(null);
      ObjectNode preview = Json.object();
      preview.set("changes", Json.array(effects.stream().map(ImportPreview.Effect::json).toList()));
      preview.set("warnings", Json.texts(plan.warnings()));
      describeOwnAccount(request.caller().principal().account(), accounts.own(), preview);
      return Response.json(preview);
    }
    request.auditAhead(ImportPreview.summary(effects));
    accounts.commitWith(
        changes ->
            new ImportPlan(changes, plan.warnings())
                .commitOrGiveUp(request.broker().services(), request.caller().name())
                .orTimeout(COMMIT_SECONDS, TimeUnit.SECONDS)
                .join());
    plan.warnings().forEach(warning -> LOG.warn("{}", warning));
    // RabbitMQ's tools expect no content.
    return wantsWarnings
        ? Response.json(Json.object().set("warnings", Json.texts(plan.warnings())))
        : Response.NO_CONTENT;
  }

  private static void describeOwnAccount(
      @Nullable User before, @Nullable User after, ObjectNode preview) {
    if (before == null || after == null) {
      return;
    }
    boolean password = !after.password().equals(before.password());
    boolean tags = !Set.copyOf(after.tags()).equals(Set.copyOf(before.tags()));
    ArrayNode warnings = preview.withArrayProperty("warnings");
    if (password) {
      warnings.add(
          "This %s the password of '%s', as whom you are logged in"
              .formatted(after.hasPassword() ? "replaces" : "removes", before.name()));
    }
    if (tags) {
      warnings.add("This changes your own tags from " + before.tags() + " to " + after.tags());
    }
    if (password || tags) {
      preview
          .putObject("own_account")
          .put("password", password)
          .set("tags", tags ? Json.texts(after.tags()) : null);
    }
  }

  private static ImportPlan check(Request request) {
    NodeRules rules = request.broker().services().rules();
    List<Document> documents =
        List.of(Document.parse("definitions", UploadedFile.content(request)));
    if (request.flag(ContractRevision.FORCE)) {
      documents.forEach(ContractRevision::forceAll);
    }
    // Whole definitions can grant any right, so their links need not be held to the caller's.
    return request.hasPath("vhost")
        ? Import.checkForVhost(request.topology(), rules, request.vhost().name(), documents)
            .by(request.caller().principal().asAuthor())
        : Import.check(request.topology(), rules, documents);
  }
}
