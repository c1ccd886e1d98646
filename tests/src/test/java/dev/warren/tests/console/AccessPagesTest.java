package dev.warren.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.WarrenOnly;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What each user is offered and told, and changes to one's own account. */
@WarrenOnly
class AccessPagesTest extends ConsoleTest {
  private static final String USER = "console-ann";

  private static void tag(String tags) {
    String hash = api.read("/api/users/" + USER).path("password_hash").asText();
    api.put(
            "/api/users/" + USER,
            "{\"password_hash\":\"%s\",\"tags\":\"%s\"}".formatted(hash, tags))
        .expect(204);
  }

  private static void signInAs(String tags) {
    api.put("/api/users/" + USER, "{\"password\":\"pw\",\"tags\":\"" + tags + "\"}").expect(201);
    browser.click("Sign out").signIn(USER, "pw").shows("aside", USER);
  }

  @AfterEach
  void beGuestAgain() {
    api.delete("/api/users/" + USER);
    browser.dropCookies().reload().signIn("guest", "guest").counts("aside", 1);
  }

  @Test
  void anOpenConsoleFollowsItsUsersTags() throws Exception {
    declare("watched", "visible");
    signInAs("monitoring");
    api.put("/api/permissions/console/" + USER, ALL).expect(201);
    browser.open("queues/console/watched/messages").shows("main", "visible", "Purge");
    assertThat(browser.texts("aside").get(0)).doesNotContain("read-only");

    tag("viewer");
    browser.shows("aside", "read-only").counts("main button", 4);
    assertThat(browser.texts("main button"))
        .containsExactly("Refresh", "Previous", "Next", "visible");
    browser.open("cluster").shows(ROWS, "running").counts("main button", 0);
    browser.open("users").shows("main", "You may not see this").counts("main button", 0);
    tag("");
    browser
        .shows(".login", "You were signed out")
        .signIn(USER, "wrong")
        .shows("[role=alert]", "password");
  }

  @Test
  void policiesThatAUserMayNotSeeAreNotCalledAbsent() {
    api.put(
            "/api/policies/console/unseen",
            "{\"pattern\":\"^none\",\"definition\":{\"max-length\":9}}")
        .expect(201);
    signInAs("monitoring");
    browser.open("policies").shows("main", "No policies that you may see");
    tag("viewer");
    browser.shows(ROWS, "unseen");
  }

  @Test
  void settingAPermissionShowsTheOneThatItReplaces() {
    api.put("/api/users/" + USER, "{\"password\":\"pw\",\"tags\":\"\"}").expect(201);
    String narrow = "{\"configure\":\"\",\"write\":\"^hr\",\"read\":\"^hr\"}";
    api.put("/api/permissions/console/" + USER, narrow).expect(201);
    browser.open("users/" + USER).click("Set a permission").choose("vhost", "console");
    browser.holds("write", "^hr").holds("configure", "").submit();
    browser
        .open("vhosts/console")
        .click("Set a permission")
        .choose("user", "guest")
        .holds("write", ".*");
    browser.choose("user", USER).holds("write", "^hr").submit();
    assertThat(api.read("/api/permissions/console/" + USER).path("read").asText()).isEqualTo("^hr");
  }

  @Test
  void anAdministratorGivesUpTheTagOnlyOnPurpose() {
    signInAs("administrator,management");
    browser.open("users/" + USER).click("Edit").tick("tag-administrator");
    browser.click("Save").shows("dialog [role=alert]", "you would no longer be an administrator");
    browser.tick("resign").submit().counts("aside a[href='#/users']", 0);
    assertThat(api.read("/api/users/" + USER).path("tags").toString())
        .isEqualTo("[\"management\"]");
  }

  @Test
  void anImportSaysThatItReplacesYourPasswordAndLeavesYouSignedIn() {
    signInAs("administrator");
    browser
        .open("definitions")
        .type(
            "definitions",
            "{\"users\":[{\"name\":\""
                + USER
                + "\",\"password\":\"new\",\"tags\":\"administrator\"}]}");
    browser
        .click("Preview changes")
        .click("Import")
        .shows("dialog", "1 replaced: user " + USER, "password");
    browser.submit().shows(".toasts", "Definitions imported").open("users").shows(ROWS, USER);
    api.as(USER, "new").get("/api/whoami").expect(200);
  }
}
