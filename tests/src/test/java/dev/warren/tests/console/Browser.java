package dev.warren.tests.console;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;

/** Headless Chromium on the console. Each step waits until the page allows it. */
final class Browser implements AutoCloseable {
  private final ChromeDriver driver;
  private URI base;

  /** Skips the tests where there is no Chromium. */
  Browser(URI base) {
    Optional<File> chromium = onPath("chromium", "chromium-browser", "google-chrome");
    Optional<File> chromedriver = onPath("chromedriver");
    boolean found = chromium.isPresent() && chromedriver.isPresent();
    String missing =
        "Skipping the console's tests: they need chromium and chromedriver on the PATH";
    if (!found) {
      System.err.println(missing);
    }
    assumeTrue(found, missing);
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(chromium.orElseThrow())
            .addArguments(
                "--headless",
                "--window-size=1400,1100",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + base.getHost());
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of("browser", "SEVERE"));
    var service =
        new ChromeDriverService.Builder().usingDriverExecutable(chromedriver.orElseThrow());
    this.driver = new ChromeDriver(service.build(), options);
    this.base = base;
  }

  private static Optional<File> onPath(String... names) {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
        .flatMap(directory -> Stream.of(names).map(name -> new File(directory, name)))
        .filter(File::canExecute)
        .findFirst();
  }

  /** Follows a link such as {@code queues/mdm/orders}. */
  Browser open(String address) {
    driver.get(base + "/#/" + address);
    // The page changes only after the address has.
    driver.executeAsyncScript("requestAnimationFrame(() => setTimeout(arguments[0]))");
    return this;
  }

  /** Takes the addresses that follow to another node on the same host. */
  Browser moveTo(URI node) {
    base = node;
    return this;
  }

  Browser reload() {
    driver.navigate().refresh();
    return this;
  }

  Browser signIn(String user, String password) {
    return type("username", user).type("password", password).click("Sign in");
  }

  /** Forgets the session, as its expiry would. */
  Browser dropCookies() {
    driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
    return this;
  }

  /** Clicks the first button or link with this text; in the dialog, if one is open. */
  Browser click(String label) {
    return click(By.xpath(".//*[self::button or self::a][normalize-space()='" + label + "']"));
  }

  Browser click(By target) {
    return retry(() -> enabled(target).click());
  }

  /** Clicks a dialog's main button, and waits for the dialog to close. */
  Browser submit() {
    click(By.cssSelector("footer .primary"));
    return retry(() -> assertThat(texts("dialog")).isEmpty());
  }

  Browser type(String name, String text) {
    return type(By.name(name), text);
  }

  Browser type(By field, String text) {
    return retry(() -> enabled(field).sendKeys(Keys.chord(Keys.CONTROL, "a"), text));
  }

  Browser choose(String name, String option) {
    return click(By.cssSelector("[name='%s'] option[value='%s']".formatted(name, option)));
  }

  Browser tick(String name) {
    return click(By.name(name));
  }

  Browser upload(Path file) {
    return retry(() -> driver.findElement(By.cssSelector("[type=file]")).sendKeys(file.toString()));
  }

  /** Fills a field whose keys depend on the browser's language, such as a date. */
  Browser set(String name, String value) {
    return retry(
        () ->
            run(
                "arguments[0].value = arguments[1]; return arguments[0].dispatchEvent(new Event('input'))",
                enabled(By.name(name)),
                value));
  }

  /** Waits until a field holds exactly this. */
  Browser holds(String name, String value) {
    return retry(
        () ->
            assertThat(driver.findElement(By.name(name)).getDomProperty("value")).isEqualTo(value));
  }

  /** Sends keys to whatever has the focus. */
  Browser press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
    return this;
  }

  Browser pressControl(String key) {
    new Actions(driver).keyDown(Keys.CONTROL).sendKeys(key).keyUp(Keys.CONTROL).perform();
    return this;
  }

  /** Waits until the matching elements hold all these texts between them. */
  Browser shows(String selector, String... parts) {
    return retry(() -> assertThat(String.join("\n", texts(selector))).contains(parts));
  }

  Browser counts(String selector, int elements) {
    return retry(() -> assertThat(texts(selector)).hasSize(elements));
  }

  List<String> texts(String selector) {
    String script =
        "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText ?? e.textContent)";
    return ((List<?>) run(script, selector)).stream().map(String::valueOf).toList();
  }

  Object run(String script, Object... arguments) {
    return Objects.requireNonNull(driver.executeScript(script, arguments));
  }

  /** Script errors and CSP violations since the last call. Refusals by the API are not faults. */
  List<String> faults() {
    return driver.manage().logs().get("browser").getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.matches(".*/api/.* status of 4\\d\\d .*"))
        .toList();
  }

  private WebElement enabled(By target) {
    List<WebElement> dialogs = driver.findElements(By.tagName("dialog"));
    WebElement found = (dialogs.isEmpty() ? driver : dialogs.get(0)).findElement(target);
    assertThat(found.isEnabled()).as("%s is enabled", target).isTrue();
    return found;
  }

  private Browser retry(ThrowingRunnable step) {
    eventually().ignoreExceptionsInstanceOf(WebDriverException.class).untilAsserted(step);
    return this;
  }

  @Override
  public void close() {
    driver.quit();
  }
}
