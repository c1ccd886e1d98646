package dev.warren.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.SharedBroker;
import dev.warren.tests.harness.WarrenOnly;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.parser.OpenAPIV3Parser;
import io.swagger.v3.parser.core.models.ParseOptions;
import io.swagger.v3.parser.core.models.SwaggerParseResult;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@WarrenOnly
@ExtendWith(SharedBroker.class)
class OpenApiTest {
  @Test
  void theServedDescriptionIsValidAndHasExactlyTheRealRoutes(Api api) {
    var options = new ParseOptions();
    options.setResolve(true);
    String text = api.anonymous().get("/messaging/openapi.yaml").expect(200).text();
    SwaggerParseResult parsed = new OpenAPIV3Parser().readContents(text, null, options);
    assertThat(parsed.getMessages()).isEmpty();

    OpenAPI description = parsed.getOpenAPI();
    List<String> described = new ArrayList<>();
    description
        .getPaths()
        .forEach(
            (path, item) ->
                item.readOperationsMap()
                    .keySet()
                    .forEach(method -> described.add(method + " " + path)));
    List<String> real =
        api.read("/api/routes")
            .valueStream()
            .map(
                route ->
                    route.get("method").asText()
                        + " "
                        + route.get("path").asText().replaceAll(":(\\w+)", "{$1}"))
            .filter(route -> route.contains(" /messaging/"))
            .toList();
    assertThat(described).isNotEmpty().containsExactlyInAnyOrderElementsOf(real);
  }
}
