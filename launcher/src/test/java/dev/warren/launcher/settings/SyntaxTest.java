package dev.warren.launcher.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SyntaxTest extends OnFiles {
  /** Each result is what RabbitMQ 4.2's own parser gives. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a#b               | a
          a b  # why        | a b
          'a#b' # why       | a#b
          ' a '             | ` a `
          "a b"             | "a b"
          'a                | 'a
          it's              | it's
          a=b               | a=b
          $(FOO)x$( FOO )   | barxbar
          '$(FOO)'          | bar
          $(ODD)            | `a#b $1 `
          $(FOO             | $(FOO
          $(default_user)   | bob
          $(<password.txt)  | from a file
          """)
  void readsValuesAsRabbitMqDoes(String written, String value) throws IOException {
    environment.put("FOO", "bar");
    environment.put("ODD", "a#b $1 ");
    write("password.txt", "from a file\r\n");
    Settings settings = read("default_pass = " + written, "default_user = bob");
    assertThat(settings.firstStart().password().reveal()).isEqualTo(value);
  }

  @Test
  void readsAFileSavedOnWindowsLikeACleanOne() throws IOException {
    assertThat(read("\uFEFFheartbeat=5 \t\r\n\r\n  # note\r\n\tdefault_user  =  bob \r\n"))
        .isEqualTo(read("heartbeat = 5", "default_user = bob"));
  }

  @Test
  void countsTheLinesOfAQuotedValue() throws IOException {
    assertThat(error("default_pass = 'a", "b'", "", "heartbeat = x")).startsWith("w.conf:4: ");
  }

  @Test
  void takesAnEscapedDotAsPartOfAWord() throws IOException {
    assertThat(read("loopback_users.j\\.doe = true").access().loopbackUsers()).contains("j.doe");
  }

  @Test
  void letsTheLastValueWinAcrossConfDInNameOrder() throws IOException {
    write("conf.d/20-b.conf", "heartbeat = 4");
    write("conf.d/10-a.conf", "heartbeat = 3\nchannel_max = 3");
    write("conf.d/30-c.conf.bak", "heartbeat = 9");
    write("conf.d/.hidden.conf", "nonsense");
    Settings settings =
        read("heartbeat = 1", "channel_max = 1", "frame_max = x", "frame_max = 8192");
    assertThat(settings.protocol())
        .extracting(Protocol::heartbeatSeconds, Protocol::channelMax, Protocol::frameMaxBytes)
        .containsExactly(4, 3, 8192);
  }

  @Test
  void namesTheFileInConfDThatIsWrong() throws IOException {
    write("conf.d/a.conf", "\nheartbeat = x");
    assertThat(error("")).startsWith("conf.d/a.conf:2: ");
  }

  @Test
  void includesFilesInPlace() throws IOException {
    write("more/a.conf", "heartbeat = 2\nchannel_max = 2");
    assertThat(read("heartbeat = 1", "include more/*.conf", "channel_max = 3").protocol())
        .extracting(Protocol::heartbeatSeconds, Protocol::channelMax)
        .containsExactly(2, 3);
    assertThat(error("include gone.conf")).isEqualTo("cannot read gone.conf: no such file");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "default_pass hunter2",
        "default_pass: hunter2",
        "default_pass:hunter2=",
        "default_pass = 'hunter2' x",
        "default_pass = #hunter2",
        "default_pass = a$(hunter2)",
        "default_pass = encrypted:hunter2",
        "defualt_pass = hunter2",
        "auth_ldap.other_bind.pasword = hunter2",
        "heartbeat = $(TOKEN)"
      })
  void neverEchoesASecret(String line) throws IOException {
    environment.put("TOKEN", "hunter2");
    assertThat(error("# first", line)).startsWith("w.conf:2: ").doesNotContain("hunter2");
  }

  @Test
  void namesAMissingVariable() throws IOException {
    assertThat(error("default_pass = $(PASSWORD)")).contains("default_pass refers to $(PASSWORD)");
  }

  @Test
  void refusesAValueInAnotherEncodingButNotAComment() throws IOException {
    Path file = directory.resolve("w.conf");
    Files.writeString(file, "# caf\u00e9\ndefault_pass = caf\u00e9", ISO_8859_1);
    assertThat(errorIn(file)).isEqualTo("w.conf:2: default_pass has a value that is not UTF-8");
  }

  @Test
  void refusesLoopsAndWhatIsTooLarge() throws IOException {
    assertThat(error("include w.conf")).contains("includes form a loop");
    assertThat(error("default_user = $(default_user)")).contains("refers to itself");
    assertThat(error("#".repeat(5 << 20))).contains("at most 4 MiB");
    assertThat(error("a.".repeat(300) + "a = 1")).contains("at most 512 characters");
    String tenfold =
        IntStream.range(0, 12)
            .mapToObj(i -> "mqtt.%d = %s\n".formatted(i, ("$(mqtt." + (i + 1) + ")").repeat(10)))
            .reduce("mqtt.12 = x\n", String::concat);
    assertThat(error(tenfold, "default_pass = $(mqtt.0)")).contains("takes substitutions past");
  }
}
