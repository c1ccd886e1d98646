package dev.warren.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.SharedBroker;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@WarrenOnly
@ExtendWith(SharedBroker.class)
class ConsoleFilesTest {
  @Test
  void thePageAndItsLibrariesNeedNoLogin(Api api) {
    Api.Reply page = api.anonymous().get("/").expect(200);
    assertThat(page.header("content-security-policy")).contains("script-src 'self';");
    for (String library : List.of("preact.js", "hooks.js", "htm.js", "uplot.js", "uplot.css")) {
      assertThat(api.anonymous().get("/console/lib/" + library).expect(200).text()).isNotEmpty();
    }
  }

  @Test
  void nothingElseOnTheClassPathIsServed(Api api) {
    for (String file :
        List.of(
            "",
            "pages",
            "absent.js",
            "ConsoleRoutes.class",
            "/dev/warren/management/console/icon.svg")) {
      api.get("/console/" + file).expect(404);
    }
    api.get("/console/pages/../icon.svg").expect(400);
  }
}
