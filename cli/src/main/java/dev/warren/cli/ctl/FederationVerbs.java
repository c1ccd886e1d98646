package dev.warren.cli.ctl;

import dev.warren.cli.api.ApiPath;
import java.util.List;

/** The commands of RabbitMQ's federation plugin. */
final class FederationVerbs {
  private static final String COLUMNS =
      "id vhost type exchange queue upstream upstream_exchange upstream_queue uri status error";

  static final List<Verb> ALL =
      List.of(
          new Verb("federation_status", FederationVerbs::status),
          new Verb("restart_federation_link <link_id>", FederationVerbs::restart));

  private FederationVerbs() {}

  private static void status(Call call) {
    call.announce("Listing federation links" + (call.onlyDown ? " which are down" : ""));
    ApiPath path =
        call.onlyDown
            ? ApiPath.of("federation-links", "state", "down")
            : ApiPath.of("federation-links");
    call.output.rows(
        call.api().get(path),
        Fields.plain(COLUMNS).renamed("last_changed", "timestamp"),
        List.of((COLUMNS + " last_changed").split(" ")));
  }

  private static void restart(Call call) {
    String id = call.argument(0);
    call.announce("Restarting federation link " + id);
    String vhost =
        call.api()
            .get(ApiPath.of("federation-links"))
            .valueStream()
            .filter(link -> link.path("id").asText().equals(id))
            .findAny()
            .orElseThrow(
                () ->
                    new CtlFailure(CtlFailure.UNAVAILABLE, "Link with the given ID was not found"))
            .path("vhost")
            .asText();
    call.api().delete(ApiPath.of("federation-links", "vhost", vhost, id, "any", "restart"));
  }
}
