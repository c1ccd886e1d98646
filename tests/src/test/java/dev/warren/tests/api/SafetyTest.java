package dev.warren.tests.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenOnly;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@WarrenOnly
class SafetyTest extends ApiTest {
  private static final String CONSOLE = "X-Requested-With";

  private Api.Reply logIn(Api user) {
    return api.anonymous()
        .post(
            "/api/login", json("{'username':'%s','password':'%s'}", user.user(), user.password()));
  }

  private Api.Reply withCookie(String method, String path, Api.Reply login) {
    return withCookie(method, path, "", login);
  }

  private Api.Reply withCookie(String method, String path, String body, Api.Reply login) {
    return api.anonymous()
        .send(
            method,
            path,
            body,
            "Cookie",
            login.header("set-cookie").split(";", 2)[0],
            CONSOLE,
            "warren");
  }

  /** The status line for a request as guest, sent as no client library would. */
  private String raw(String start, String host, String rest) throws IOException {
    try (var socket = new Socket(api.base().getHost(), api.base().getPort())) {
      socket.setSoTimeout((int) Waiting.PATIENCE.toMillis());
      socket
          .getOutputStream()
          .write(
              (start
                      + " HTTP/1.1\r\nHost: "
                      + host
                      + "\r\nAuthorization: Basic Z3Vlc3Q6Z3Vlc3Q=\r\n"
                      + rest)
                  .getBytes(UTF_8));
      return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    }
  }

  @Test
  void aCookieWorksOnlyForTheConsoleAndUntilLogout() throws Exception {
    Api user = user("management");
    Api.Reply login = logIn(user).expect(200);
    assertThat(login.header("set-cookie"))
        .containsIgnoringCase("HttpOnly")
        .contains("SameSite=Strict");
    assertThat(withCookie("GET", "/api/whoami", login).text())
        .isEqualTo(login.text())
        .contains(user.user());
    Api.Reply bare =
        api.anonymous()
            .send("GET", "/api/whoami", "", "Cookie", login.header("set-cookie").split(";", 2)[0]);
    assertThat(bare.expect(401).header("www-authenticate")).startsWith("Basic");

    withCookie("POST", "/api/logout", login).expect(204);
    assertThat(withCookie("GET", "/api/whoami", login).expect(401).header("www-authenticate"))
        .isEmpty();
    assertThat(logIn(user("")).expect(401).header("set-cookie")).isEmpty();
  }

  @Test
  void aCookieFollowsItsUsersTagsAndEndsWithItsPassword() throws Exception {
    Api user = user("administrator");
    String path = "/api/users/" + user.user();
    Api.Reply login = logIn(user);
    withCookie("GET", "/api/users", login).expect(200);
    api.put(path, api.get(path).text().replace("administrator", "management")).expect(204);
    withCookie("GET", "/api/users", login).expect(401);
    withCookie("GET", "/api/whoami", login).expect(200);
    api.put(path, json("{'password':'other','tags':'management'}")).expect(204);
    withCookie("GET", "/api/whoami", login).expect(401);
  }

  @Test
  void tenWrongPasswordsStopFurtherTriesAtThatUserOnly() throws Exception {
    Api user = user("management");
    Api.Reply login = logIn(user);
    for (int i = 0; i < 5; i++) {
      api.as(user.user(), "guess" + i).get("/api/whoami").expect(401);
      logIn(api.as(user.user(), "other guess" + i)).expect(401);
    }
    assertThat(user.get("/api/whoami").expect(429).header("retry-after")).isEqualTo("60");
    logIn(user).expect(429);
    withCookie("GET", "/api/whoami", login).expect(200);
    api.get("/api/whoami").expect(200);
  }

  @Test
  void aClientThatRetriesAnOldPasswordKeepsNobodyOut() throws Exception {
    Api user = user("management");
    for (int i = 0; i < 60; i++) {
      api.as(user.user(), "old").get("/api/whoami").expect(401);
    }

    user.get("/api/whoami").expect(200);
    user("management").get("/api/whoami").expect(200);
  }

  @ParameterizedTest
  @CsvSource({
    "X-Forwarded-For, 192.0.2.7",
    "x-forwarded-for, 127.0.0.1",
    "Forwarded, for=192.0.2.7",
    "X-Forwarded-Proto, https",
    "X-Real-IP, 192.0.2.7",
    "Via, 1.1 proxy"
  })
  void aForwardedRequestIsNotLocal(String header, String value) throws Exception {
    String cookie = logIn(api).header("set-cookie").split(";", 2)[0];
    String credentials = json("{'username':'guest','password':'guest'}");

    assertThat(
            List.of(
                api.send("GET", "/api/whoami", "", header, value),
                api.anonymous().send("POST", "/api/login", credentials, header, value),
                api.anonymous()
                    .send(
                        "GET",
                        "/api/whoami",
                        "",
                        "Cookie",
                        cookie,
                        CONSOLE,
                        "warren",
                        header,
                        value)))
        .allSatisfy(reply -> assertThat(reply.expect(401).reason()).contains("via localhost"));
    user("management").send("GET", "/api/whoami", "", header, value).expect(200);
  }

  @Test
  void theLoginThatChangesItsOwnPasswordGoesOnAndTheOthersEnd() throws Exception {
    Api user = user("administrator");
    Api.Reply login = logIn(user);
    Api.Reply other = logIn(user);
    String file =
        json("{'users':[{'name':'%s','password':'imported','tags':'administrator'}]}", user.user());

    JsonNode preview =
        withCookie("POST", "/api/definitions?dry_run=true", file, login).expect(200).json();
    assertThat(preview.at("/own_account/password").asBoolean()).isTrue();
    assertThat(preview.at("/warnings/0").asText()).contains("replaces the password", user.user());
    withCookie("POST", "/api/definitions", file, login).expect(204);

    withCookie("GET", "/api/whoami", login).expect(200);
    withCookie("GET", "/api/whoami", other).expect(401);
    assertThat(api.post("/api/definitions?dry_run=true", file).json().get("changes")).isEmpty();

    withCookie(
            "PUT",
            "/api/users/" + user.user(),
            json("{'password':'typed','tags':'administrator'}"),
            login)
        .expect(204);
    withCookie("GET", "/api/whoami", login).expect(200);
    api.post("/api/definitions", file).expect(204);
    withCookie("GET", "/api/whoami", login).expect(401);
  }

  @Test
  void theBrokersOwnPagesMayActAndNoOthers() {
    String path = "/api/queues/" + v + "/q";
    api.send("PUT", path, "{}", "Origin", "null").expect(403);
    api.send("PUT", path, "{}", "Sec-Fetch-Site", "same-site").expect(403);
    api.send("PUT", path, "{}", "Origin", api.base().toString()).expect(201);
    api.send("PUT", path, "{}", "Sec-Fetch-Site", "same-origin").expect(204);
    assertThat(
            api.send("OPTIONS", path, "", "Origin", "http://127.0.0.1:1")
                .header("access-control-allow-origin"))
        .isEmpty();
  }

  @Test
  void guestIsRefusedUnderAPublicNameForThisMachine() throws IOException {
    assertThat(raw("GET /api/whoami", "localhost:15672", "\r\n")).contains("200");
    assertThat(raw("GET /api/whoami", "[::1]:15672", "\r\n")).contains("200");
    assertThat(raw("GET /api/whoami", "rebound.example:15672", "\r\n")).contains("401");
  }

  @Test
  void everyAnswerForbidsForeignScriptsAndFraming() {
    for (Api.Reply reply :
        List.of(
            api.get("/"),
            api.get("/api/whoami"),
            api.get("/api/none").expect(404),
            api.anonymous().get("/api/users"))) {
      assertThat(reply.header("content-security-policy"))
          .contains("default-src 'none'", "frame-ancestors 'none'")
          .doesNotContain("unsafe");
      assertThat(reply.header("x-content-type-options")).isEqualTo("nosniff");
    }
    assertThat(
            api.get("/api/definitions/" + v + "?download=a%0D%0AX:%22")
                .header("content-disposition"))
        .isEqualTo("attachment; filename=a__X__");
  }

  @Test
  void oversizedAndMalformedRequestsAreRefusedAtOnce() throws IOException {
    assertThat(raw("POST /api/definitions", "localhost", "Content-Length: 20000001\r\n\r\n"))
        .contains("413");
    assertThat(
            raw(
                "POST /api/login",
                "localhost",
                "Transfer-Encoding: chunked\r\n\r\n2000\r\n" + "x".repeat(0x2000) + "\r\n"))
        .contains("413");
    assertThat(raw("GET /api/queues/%zz", "localhost", "\r\n")).contains("400");
    assertThat(raw("GET /api/queues?name=%zz", "localhost", "\r\n")).contains("400");
    api.send("GET", "/api/whoami", "", "Authorization", "Basic !").expect(401);
    api.put("/api/queues/" + v + "/q", "[".repeat(10_000)).expect(400);
    api.post("/api/definitions/" + v, " ".repeat(5_000_000) + "{}").expect(204);
  }
}
