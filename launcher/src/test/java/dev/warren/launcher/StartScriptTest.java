package dev.warren.launcher;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs bin/warren in a small checkout, with quick stand-ins for Maven and for the broker's JVM. */
@Tag("slow")
class StartScriptTest {
  private static final String MAVEN =
      """
      echo build >>count
      while [ -e hold ]; do sleep 0.05; done
      [ ! -e broken ] || { echo 'cannot compile'; exit 1; }
      id=$(($(wc -l <count)))
      mkdir -p launcher/target/builds/$id
      touch launcher/target/builds/$id/warren.jar
      echo $id >launcher/target/builds/current
      """;
  private static final String JAVA =
      """
      case $* in *BuildLock*) exec '%s/bin/java' "$@" ;; esac
      for word; do
        case $word in -XX:SharedClassListFile=*) list=${word#*=} && echo classes >"${list%%.list}" ;; esac
      done
      printf '<%%s>' "$$" "$PWD" "$@"
      case $* in *serve) exec sleep 600 ;; esac
      """
          .formatted(System.getProperty("java.home"));

  private Path directory;
  private Path checkout;

  @BeforeEach
  void makeCheckout(@TempDir Path temporary) throws IOException {
    directory = temporary.toRealPath();
    checkout = directory.resolve("my checkout");
    for (String name :
        List.of(
            "bin/warren", "launcher/src/build/checkout.sh", "launcher/src/build/BuildLock.java")) {
      Files.createDirectories(checkout.resolve(name).getParent());
      Files.copy(Path.of("..", name), checkout.resolve(name), COPY_ATTRIBUTES);
    }
    for (String name : List.of("pom.xml", "broker/pom.xml", "broker/src/main/A.java")) {
      touch(name);
    }
    Files.createSymbolicLink(directory.resolve("link"), Path.of("my checkout/bin/warren"));
    tool("mvn", MAVEN);
    tool("java", JAVA);
  }

  @Test
  void becomesTheJvmWithTheCallersDirectoryAndArguments() throws Exception {
    try (Run warren = start("a b", "*")) {
      assertThat(warren.exitCode()).isZero();
      assertThat(warren.out())
          .startsWith("<" + warren.process().pid() + "><" + directory + ">")
          .endsWith("<-jar><" + jar(1) + "><a b><*>");
      assertThat(warren.err()).isEmpty();
    }
  }

  @Test
  void buildsAgainOnlyAfterASourceHasChanged() throws Exception {
    assertThat(buildsAfterARun()).isEqualTo(1);
    touch("broker/src/test/ATest.java");
    assertThat(buildsAfterARun()).isEqualTo(1);
    touch("broker/src/main/A.java");
    assertThat(buildsAfterARun()).isEqualTo(2);
    Files.delete(checkout.resolve("broker/src/main/A.java"));
    assertThat(buildsAfterARun()).isEqualTo(3);
  }

  @Test
  void buildsOnceForSeveralStarts() throws Exception {
    touch("hold");
    try (Run first = start();
        Run second = start()) {
      await()
          .atMost(1, MINUTES)
          .until(() -> isAtTheLock(first) && isAtTheLock(second) && builds() > 0);
      Files.delete(checkout.resolve("hold"));
      assertThat(List.of(first.exitCode(), second.exitCode())).containsOnly(0);
    }
    assertThat(builds()).isOne();
  }

  @Test
  void leavesNoLockWhenKilledDuringABuild() throws Exception {
    touch("hold");
    try (Run killed = start()) {
      await().atMost(1, MINUTES).until(() -> builds() == 1);
    }
    Files.delete(checkout.resolve("hold"));
    assertThat(buildsAfterARun()).isEqualTo(2);
  }

  @Test
  void keepsAnOldBuildForAsLongAsItRuns() throws Exception {
    try (Run broker = start("serve")) {
      broker.awaitOutput("<serve>");
      awaitArchive();
      touch("pom.xml");
      assertThat(buildsAfterARun()).isEqualTo(2);
      assertThat(jar(1)).exists();
    }
    assertThat(buildsAfterARun()).isEqualTo(2);
    assertThat(jar(1)).doesNotExist();
  }

  @Test
  void usesTheClassesThatTheFirstStartOfABuildArchived() throws Exception {
    try (Run first = start("serve")) {
      first.awaitOutput("<serve>");
      assertThat(first.out()).doesNotContain("SharedArchiveFile");
      awaitArchive();
    }
    try (Run second = start()) {
      assertThat(second.exitCode()).isZero();
      assertThat(second.out()).contains("<-XX:SharedArchiveFile=" + jar(1).getParent());
    }
  }

  @Test
  void showsAFailedBuildAndRunsNoOlderOne() throws Exception {
    assertThat(buildsAfterARun()).isOne();
    touch("broken");
    touch("broker/pom.xml");
    try (Run warren = start()) {
      assertThat(warren.exitCode()).isOne();
      assertThat(warren.err()).isEqualTo("cannot compile\nwarren: the build failed\n");
      assertThat(warren.out()).isEmpty();
    }
  }

  private Run start(String... arguments) throws IOException {
    List<String> words = new ArrayList<>(List.of(directory.resolve("link").toString()));
    words.addAll(List.of(arguments));
    ProcessBuilder command = new ProcessBuilder(words);
    command.environment().put("JAVA_HOME", directory.resolve("the tools").toString());
    command
        .environment()
        .put("PATH", directory.resolve("the tools/bin") + ":" + System.getenv("PATH"));
    return Run.start(command, directory);
  }

  private void awaitArchive() {
    await()
        .atMost(1, MINUTES)
        .untilAsserted(
            () ->
                assertThat(jar(1).getParent())
                    .isDirectoryContaining("glob:**.jsa")
                    .isDirectoryNotContaining(Files::isDirectory));
  }

  private static boolean isAtTheLock(Run run) {
    return run.process()
        .children()
        .anyMatch(child -> child.info().command().orElse("").endsWith("/java"));
  }

  private int buildsAfterARun() throws Exception {
    try (Run warren = start()) {
      assertThat(warren.exitCode()).as(warren.err()).isZero();
    }
    return builds();
  }

  private int builds() throws IOException {
    Path count = checkout.resolve("count");
    return Files.exists(count) ? Files.readAllLines(count).size() : 0;
  }

  private Path jar(int build) {
    return checkout.resolve("launcher/target/builds/" + build + "/warren.jar");
  }

  private void touch(String name) throws IOException {
    Files.createDirectories(checkout.resolve(name).getParent());
    Files.writeString(checkout.resolve(name), "text");
  }

  private void tool(String name, String script) throws IOException {
    Path file = Files.createDirectories(directory.resolve("the tools/bin")).resolve(name);
    Files.writeString(file, "#!/bin/sh\n" + script);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }
}
