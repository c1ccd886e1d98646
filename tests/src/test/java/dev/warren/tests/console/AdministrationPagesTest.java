package dev.warren.tests.console;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.openqa.selenium.By.cssSelector;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.WarrenOnly;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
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
    browser.open("audit/logins").shows("main", "login.console");
  }

  @Test
  void usersAndVhostsAreAdministered() {
    browser.open("vhosts").click("New virtual host").type("name", "console-2").submit();
    browser.click("Set limits").type("max-queues", "3").submit().shows(".facts", "3");
    browser.open("users").click("New user").type("name", "guest");
    browser.click("Create").shows("dialog", "That name is taken");
    browser.type("name", "console-new").type("password", "secret").submit();
    browser.click("Set a permission").choose("vhost", "console-2").type("write", "^hr").submit();
    browser.click("Edit").tick("tag-management").submit();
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
  void anExportForRabbitMqNamesWhatItLeavesOut() {
    api.put("/api/queues/console/own-key", "{\"arguments\": {\"x-max-prefetch\": 5}}").expect(201);
    browser.open("definitions").choose("for", "rabbitmq");
    // The browser is to save no file.
    browser.run("HTMLAnchorElement.prototype.click = () => {}; return true");
    browser
        .click("Download")
        .shows("main", "queue 'own-key' in vhost 'console': left out x-max-prefetch");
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
  void aPolicyListsWhatItGovernsAndWouldDropBeforeItIsSaved() throws Exception {
    declare("gov-a", "1", "2", "3");
    declare("gov-b");
    channel.queueDeclare("gov-log", true, false, false, Map.of("x-queue-type", "stream"));
    api.put(
            "/api/policies/console/first",
            "{\"pattern\":\"^gov-b\",\"priority\":9,\"definition\":{\"max-length\":9}}")
        .expect(201);
    browser
        .open("policies?vhost=console&q=short")
        .click("New policy")
        .type("name", "short")
        .type("pattern", "^gov-");
    browser.shows(
        "dialog", "would govern 2 queues (gov-a, gov-log)", "ranks higher for 1 queue (gov-b)");
    browser.type("definition-key-0", "max-length").type("definition-value-0", "1");
    browser.shows(
        "dialog", "would govern 1 queue (gov-a).", "removes the oldest 2 messages of gov-a");
    assertThat(channel.messageCount("gov-a")).isEqualTo(3);
    browser.submit();
    holds("gov-a", 1);

    browser
        .click("Matches")
        .counts("dialog tbody tr", 2)
        .shows("dialog", "governed", "shadowed by first")
        .click("Close");
    browser
        .click("Edit")
        .type("pattern", "^none")
        .shows("dialog", "no longer govern 1 queue (gov-a)")
        .click("Cancel");
    browser.click("Delete").shows("dialog", "It governs 1 queue (gov-a)").click("Cancel");
    browser.open("queues/console/gov-log/policy").shows("main", "No policy matches");
  }

  @Test
  void aSettingThatIsOverruledIsNotCalledObeyed() throws Exception {
    channel.queueDeclare("overruled", true, false, false, Map.of("x-max-length", 2));
    api.put(
            "/api/policies/console/wide",
            "{\"pattern\":\"^overruled\",\"definition\":{\"max-length\":9}}")
        .expect(201);
    browser.open("queues/console/overruled/policy").shows(ROWS, "no effect");
    browser.shows(".facts", "In effect\nmax-length 2", "Without effect\nmax-length 9");
  }

  @Test
  void aNameWithASpaceAtItsEndDoesNotLookLikeItsTwin() throws Exception {
    declare("twin");
    declare("twin ");
    browser.open("queues?vhost=console&q=twin").counts(ROWS, 2).click("twin␣").shows("h1", "twin␣");
    browser.click("Delete queue").shows("dialog h2", "Delete twin␣?").submit();
    browser.click("New queue").type("name", " twin ").choose("vhost", "console");
    browser.click("Create").shows("dialog", "That name is taken").click("Cancel");
  }

  @Test
  void aFileIsReadAgainWhenChosenAgainAndOneWithoutDefinitionsIsCalledThat(@TempDir Path directory)
      throws Exception {
    Path file = Files.writeString(directory.resolve("file.json"), "{\"name\":\"app\"}");
    browser
        .open("definitions")
        .upload(file)
        .click("Preview changes")
        .shows("main", "This holds no definitions");
    // A browser reports a choice only if it differs from the one that the field holds.
    assertThat(browser.run("return document.querySelector('[type=file]').value")).isEqualTo("");
    String corrected = "{\"queues\":[{\"vhost\":\"console\",\"name\":\"corrected\"}]}";
    Files.writeString(file, corrected, StandardCharsets.UTF_16);
    browser
        .upload(file)
        .holds("definitions", corrected)
        .click("Preview changes")
        .shows(ROWS, "corrected");
  }

  @Test
  void aVhostIsProtectedAndItsQuestionCountsWhatItHolds() {
    api.put("/api/vhosts/console-3", "{}").expect(201);
    api.put("/api/permissions/console-3/guest", ALL);
    api.put("/api/queues/console-3/kept", "{}").expect(201);
    browser
        .open("vhosts/console-3")
        .click("Protect from deletion")
        .shows(".title", "protected from deletion");
    api.delete("/api/vhosts/console-3").expect(412);
    browser.click("Lift protection").submit().click("Delete virtual host");
    browser.shows("dialog", "1 queue (kept) with 0 messages").type("typed", "console-3").submit();
  }
}
