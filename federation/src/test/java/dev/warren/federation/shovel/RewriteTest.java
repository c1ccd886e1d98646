package dev.warren.federation.shovel;

import static dev.warren.federation.definition.TestParameters.fields;
import static dev.warren.federation.definition.TestParameters.shovel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.endpoint.FakeEndpoint;
import dev.warren.federation.endpoint.LinkMessage;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RewriteTest {
  private static final FieldTable HOP = FieldTable.builder().put("shovel-name", "this").build();

  private static Rewrite rewrite(String members) {
    return new Rewrite(shovel("'src-queue': 'q', " + members).destination(), HOP);
  }

  private static LinkMessage apply(Rewrite rewrite, BasicProperties properties) {
    LinkMessage message = FakeEndpoint.message("x", "k", properties, "body");
    assertThat(rewrite.apply(message)).isTrue();
    return message;
  }

  @ParameterizedTest
  @CsvSource({"dest-queue, '', new", "dest-exchange, new, k", "dest-exchange-key, x, new"})
  void onlyWhatTheDestinationNamesIsReplaced(String field, String exchange, String key) {
    LinkMessage message = apply(rewrite("'" + field + "': 'new'"), BasicProperties.EMPTY);

    assertThat(message.address().exchange()).isEqualTo(exchange);
    assertThat(message.address().routingKey().text()).isEqualTo(key);
    assertThat(message.properties().decode()).isEqualTo(BasicProperties.EMPTY);
  }

  @Test
  void equalAddressesShareOneObjectSoThatTheirRouteStaysCached() {
    Rewrite rewrite = rewrite("'dest-queue': 'new'");

    assertThat(apply(rewrite, BasicProperties.EMPTY).address())
        .isSameAs(apply(rewrite, BasicProperties.EMPTY).address());
  }

  @Test
  void publishPropertiesReplaceTheMessagesOwnAndHeadersAreMerged() {
    Rewrite rewrite =
        rewrite("'dest-publish-properties': {'type': 'set', 'headers': {'b': 'set'}}");
    BasicProperties own =
        ShovelJson.properties(
            fields("'type': 'own', 'app_id': 'own', 'headers': {'a': 'own', 'b': 'own'}"));

    assertThat(apply(rewrite, own).properties().decode())
        .isEqualTo(
            ShovelJson.properties(
                fields("'type': 'set', 'app_id': 'own', 'headers': {'a': 'own', 'b': 'set'}")));
  }

  @Test
  void forwardHeadersListTheLatestShovelFirst() {
    FieldValue earlier = FieldValue.of(FieldTable.builder().put("shovel-name", "earlier").build());
    BasicProperties own =
        BasicProperties.EMPTY.withHeaders(
            FieldTable.EMPTY.with("x-shovelled", new FieldValue.Array(List.of(earlier))));

    LinkMessage message = apply(rewrite("'dest-add-forward-headers': true"), own);

    assertThat(message.properties().header("x-shovelled"))
        .isEqualTo(new FieldValue.Array(List.of(FieldValue.of(HOP), earlier)));
  }
}
