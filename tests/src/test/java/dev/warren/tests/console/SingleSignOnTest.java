package dev.warren.tests.console;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.IdentityProvider;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import org.junit.jupiter.api.Test;

@WarrenOnly
class SingleSignOnTest {
  @Test
  void theConsoleSignsInRenewsAndSignsOut(WarrenProcess warren) throws IOException {
    try (IdentityProvider provider = new IdentityProvider();
        Browser browser = new Browser(warren.api().base())) {
      warren
          .withSettings(provider.settings())
          .withSettings(
              "management.oauth_enabled = true",
              "management.oauth_client_id = console",
              "management.disable_basic_auth = true")
          .start();
      assertThat(warren.api().get("/api/whoami").expect(401).reason())
          .contains("basic auth disabled");
      warren
          .api()
          .post("/api/login", "{\"username\": \"guest\", \"password\": \"guest\"}")
          .expect(401);

      browser.run(
          "location = arguments[0]; return 0",
          warren.api().base() + "/js/oidc-oauth/login-callback.html?code=c&state=foreign");
      browser.shows(".login", "not begun in this tab").counts("input", 0);

      browser.open("queues").click("Sign in to brief").shows("h1", "Queues").shows(".shell", "ann");
      // A token that is issued later has expired, so the console's first one has too.
      String later = provider.token("brief", "later", "rabbitmq.tag:management");
      eventually(
          () ->
              warren
                  .api()
                  .send("GET", "/api/whoami", "", "Authorization", "Bearer " + later)
                  .expect(401));
      browser.reload().shows("h1", "Queues");
      assertThat(
              browser.run(
                  "return location.search + JSON.stringify(sessionStorage) + document.cookie"))
          .isEqualTo("{}");

      browser.click("Sign out").shows(".login", "Sign in to usual");
      assertThat(browser.faults()).isEmpty();
    }
  }
}
