package dev.warren.management.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.json.Document;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class RabbitMqExportTest {
  private static final JsonNode EXPORT =
      json(
          """
          {'users': [
             {'name': 'app', 'password_hash': 'AAAA', 'hashing_algorithm': 'warren_password_hashing_pbkdf2_sha512', 'tags': []},
             {'name': 'eye', 'tags': ['administrator', 'viewer']}],
           'global_parameters': [{'name': 'mesh-exchanges', 'value': '^md'}],
           'parameters': [
             {'vhost': 'v', 'component': 'webhook', 'name': 'w', 'value': {}},
             {'vhost': 'v', 'component': 'shovel', 'name': 's', 'value': {'src-queue': 'q', 'on-unroutable': 'park'}},
             {'vhost': 'v', 'component': 'operator_policy', 'name': 'o', 'value': {'definition': {'max-prefetch': 1}}}],
           'policies': [{'vhost': 'v', 'name': 'p', 'definition': {'ha-mode': 'all', 'expires': 5, 'dedup-window': 1}}],
           'queues': [
             {'vhost': 'v', 'name': 'q', 'arguments': {'x-queue-type': 'quorum', 'x-max-priority': 5, 'x-delivery-limit': 3, 'x-key-header': 'id'}},
             {'vhost': 'v', 'name': 'buffer', 'arguments': {'x-internal-purpose': 'shovel'}}],
           'bindings': [
             {'vhost': 'v', 'source': 'x', 'destination': 'q', 'destination_type': 'queue'},
             {'vhost': 'v', 'source': 'x', 'destination': 'buffer', 'destination_type': 'queue'}]}
          """);

  @Test
  void leavesOutWhatRabbitMqLacksAndNamesIt() {
    RabbitMqExport export = RabbitMqExport.of(EXPORT, RabbitMqExport.Target.RABBITMQ);

    assertThat(export.definitions())
        .isEqualTo(
            json(
                """
                {'users': [
                   {'name': 'app', 'password_hash': '', 'hashing_algorithm': 'rabbit_password_hashing_sha256', 'tags': []},
                   {'name': 'eye', 'tags': ['monitoring']}],
                 'global_parameters': [],
                 'parameters': [{'vhost': 'v', 'component': 'shovel', 'name': 's', 'value': {'src-queue': 'q'}}],
                 'policies': [{'vhost': 'v', 'name': 'p', 'definition': {'expires': 5}}],
                 'queues': [{'vhost': 'v', 'name': 'q', 'arguments': {'x-queue-type': 'quorum', 'x-delivery-limit': 3}}],
                 'bindings': [{'vhost': 'v', 'source': 'x', 'destination': 'q', 'destination_type': 'queue'}]}
                """));
    assertThat(export.warnings())
        .contains(
            "user 'app': RabbitMQ cannot check its hash, so the import leaves it without a password",
            "webhook 'w' in vhost 'v': left out, since RabbitMQ has no such parameter",
            "policy 'p' in vhost 'v': left out ha-mode, dedup-window",
            "queue 'q' in vhost 'v': left out x-max-priority, x-key-header");
  }

  @Test
  void version3KeepsItsMirroring() {
    assertThat(
            RabbitMqExport.of(EXPORT, RabbitMqExport.Target.RABBITMQ3)
                .definitions()
                .at("/policies/0/definition"))
        .isEqualTo(json("{'ha-mode': 'all', 'expires': 5}"));
  }

  private static JsonNode json(String text) {
    return Document.parse("export", text.replace('\'', '"').getBytes(StandardCharsets.UTF_8))
        .root();
  }

  @Test
  void whatOnlySomeRabbitMqsTakeIsLeftOutOrNamed() {
    JsonNode export =
        json(
            "{'policies': [{'name': 'p', 'definition': {'delayed-retry-min': 1}}], 'exchanges': [{'name': 'x', 'type': 'x-random'}]}");
    assertThat(
            RabbitMqExport.of(export, RabbitMqExport.Target.RABBITMQ3)
                .definitions()
                .get("policies"))
        .isEmpty();
    assertThat(RabbitMqExport.of(export, RabbitMqExport.Target.RABBITMQ).warnings())
        .containsExactly(
            "policy 'p': RabbitMQ before 4.3 refuses its delayed-retry-* keys",
            "exchange 'x': RabbitMQ needs the plugin rabbitmq_random_exchange for it");
  }
}
