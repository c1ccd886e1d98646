package dev.warren.tests.console;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.openqa.selenium.By.cssSelector;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Finding the way around; clients, access, policies and definitions. */
@WarrenOnly
class AdministrationPagesTest extends ConsoleTest {
  @Test
  void everyPageLoadsFromThisNodeAlone() {
    browser.counts(".chart canvas", 2);
    List<?> links =
        (List<?>)
            browser.run("return [...document.querySelectorAll('aside nav a')].map(a => a.hash)");
    assertThat(links).hasSizeGreaterThanOrEqualTo(14);
    for (Object link : links) {
      browser.open(link.toString().substring(2)).counts("main .loading", 0);
      assertThat(browser.texts("aside [aria-current]").get(0))
          .startsWith(browser.texts("h1").get(0));
      assertThat(browser.texts("main").get(0))
          .doesNotContain("could not", "Not found", "may not see");
    }
    assertThat(
            (List<?>)
                browser.run("return performance.getEntriesByType('resource').map(e => e.name)"))
        .isNotEmpty()
        .allMatch(address -> address.toString().startsWith(api.base() + "/"));
    browser.open("queues/console/absent").shows("main", "Not found");
    browser.open("nowhere").shows("h1", "No such page");
  }

  @Test
  void longListsArePagedByTheBrokerAndReachedByKeyboard() throws Exception {
    for (int i = 100; i < 220; i++) {
      channel.queueDeclare("many-" + i, false, true, false, null);
    }
    browser
        .press("g", "q")
        .shows("h1", "Queues")
        .press("/", "many-")
        .shows(".pager", "1–50 of 120");
    browser.counts(ROWS, 50).click("Next").click("Next").counts(ROWS, 20);
    browser
        .reload()
        .shows(".pager", "101–120 of 120")
        .press("j", "j", Keys.ENTER)
        .shows("h1", "many-201");
    browser.open("queues?q=many-&page=9").shows(".pager", "1–50 of 120");
    browser.pressControl("k").press("many-177").shows("[role=option]", "many-177");
    browser.press(Keys.ENTER).shows("h1", "many-177");

    String background = "return getComputedStyle(document.body).backgroundColor";
    Object before = browser.run(background);
    assertThat(browser.press("t").reload().run(background)).isNotEqualTo(before);
  }

  @Test
  void aQueueNamesThePolicyThatItObeys() throws Exception {
    declare("ruled");
    api.put(
        "/api/policies/console/low", "{\"pattern\":\"^rul\",\"definition\":{\"max-length\":9}}");
    browser.open("policies").click("New policy").type("name", "high").choose("vhost", "console");
    browser.type("pattern", "^ruled").type("priority", "5");
    browser.type("definition-key-0", "message-ttl").type("definition-value-0", "60000").submit();
    browser.open("queues/console/ruled/policy").counts(ROWS, 2);
    assertThat(browser.texts(ROWS).get(0)).contains("obeyed", "high", "message-ttl 60000");
    assertThat(browser.texts(ROWS).get(1)).contains("shadowed", "low");
    browser.open("audit").shows(ROWS, "guest", "high");
  }

  @Test
  void usersAndVhostsAreAdministered() {
    browser.open("vhosts").click("New virtual host").type("name", "console-2").submit();
    browser.click("Set limits").type("max-queues", "3").submit().shows(".facts", "3");
    browser.open("users").click("New user").type("name", "guest");
    browser.click("Create").shows("dialog", "That name is taken");
    browser.type("name", "console-new").type("password", "secret").submit();
    browser.click("Set a permission").choose("vhost", "console-2").type("write", "^hr").submit();
    browser.click("Edit").type("tags", "management").submit();
    JsonNode seen = api.as("console-new", "secret").read("/api/vhosts");
    assertThat(seen.findValuesAsText("name")).containsExactly("console-2");
    assertThat(api.read("/api/permissions/console-2/console-new").path("write").asText())
        .isEqualTo("^hr");

    browser.click("Delete user").submit().open("vhosts/console-2").click("Delete virtual host");
    browser.type("typed", "console").click("Delete").shows("dialog", "That is not its name");
    browser.type("typed", "console-2").submit();
    api.get("/api/vhosts/console-2").expect(404);
    api.get("/api/users/console-new").expect(404);
  }

  @Test
  void definitionsArePreviewedBeforeTheyAreImported() {
    browser
        .open("definitions")
        .type("definitions", "{")
        .click("Preview changes")
        .counts("[role=alert]", 1);
    browser.type(
        "definitions",
        "{\"queues\":[{\"vhost\":\"console\",\"name\":\"imported\",\"durable\":true}]}");
    browser.click("Preview changes").shows(ROWS, "imported");
    api.get("/api/queues/console/imported").expect(404);
    browser.click("Import").submit();
    api.get("/api/queues/console/imported").expect(200);
  }

  @Test
  void aConsumerIsTracedToItsConnectionWhichIsClosed() throws Exception {
    declare("consumed");
    Connection client = factory.newConnection("crm-sync");
    client.createChannel().basicConsume("consumed", true, "crm-1", (tag, message) -> {}, tag -> {});
    browser.open("connections?q=crm-sync").counts(ROWS, 1);
    browser.open("queues/console/consumed/consumers").shows(ROWS, "crm-1");
    browser
        .click(cssSelector("td a[href^='#/channels/']"))
        .click(cssSelector("dd a"))
        .shows("h1", "crm-sync");
    browser.click("Close connection").submit();
    eventually().until(() -> !client.isOpen());
    client.abort();
  }

  @Test
  void aMonitoringUserLooksButIsOfferedNoChange() throws Exception {
    declare("watched", "visible");
    try {
      browser.open("queues/console/watched/messages").click("Sign out");
      browser.signIn("console-watcher", "wrong").counts("[role=alert]", 1);
      browser
          .signIn("console-watcher", "pw")
          .shows(".preview", "visible")
          .shows("aside", "read-only");
      assertThat(browser.texts("main button"))
          .containsExactly("Refresh", "Previous", "Next", "visible");
      browser.open("cluster").shows(ROWS, "running").counts("main button", 0);
      browser.open("users").shows("main", "You may not see this").counts("main button", 0);
    } finally {
      browser.dropCookies().signIn("guest", "guest").counts("aside", 1);
    }
  }
}
