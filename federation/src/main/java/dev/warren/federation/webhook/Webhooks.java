package dev.warren.federation.webhook;

import dev.warren.broker.topology.Topology;
import dev.warren.federation.definition.WebhookSpec;
import dev.warren.federation.link.ParameterLinks;

/** Supplies the webhooks, from their parameters. */
public final class Webhooks {
  private Webhooks() {}

  public static ParameterLinks in(Topology topology) {
    return new ParameterLinks(
        topology,
        WebhookSpec.COMPONENT,
        WebhookSpec.COMPONENT,
        (id, value, author) -> new Webhook(id, WebhookSpec.read(value), author));
  }
}
