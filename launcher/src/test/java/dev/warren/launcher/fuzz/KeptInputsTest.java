package dev.warren.launcher.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** Gives each fuzzer its seeds and what it once found, without Jazzer. */
class KeptInputsTest {
  @TestFactory
  Stream<DynamicTest> codec() throws IOException {
    return replay("Codec", CodecFuzzer::fuzzerTestOneInput);
  }

  @TestFactory
  Stream<DynamicTest> connection() throws IOException {
    return replay("Connection", ConnectionFuzzer::fuzzerTestOneInput);
  }

  @TestFactory
  Stream<DynamicTest> amqp10() throws IOException {
    return replay("Amqp10", Amqp10Fuzzer::fuzzerTestOneInput);
  }

  @TestFactory
  Stream<DynamicTest> settings() throws IOException {
    return replay("Settings", SettingsFuzzer::fuzzerTestOneInput);
  }

  @TestFactory
  Stream<DynamicTest> terms() throws IOException {
    return replay("Terms", TermsFuzzer::fuzzerTestOneInput);
  }

  @TestFactory
  Stream<DynamicTest> definitions() throws IOException {
    return replay("Definitions", DefinitionsFuzzer::fuzzerTestOneInput);
  }

  @TestFactory
  Stream<DynamicTest> names() throws IOException {
    return replay("Names", NamesFuzzer::fuzzerTestOneInput);
  }

  @TestFactory
  Stream<DynamicTest> journal() throws IOException {
    return replay("Journal", JournalFuzzer::fuzzerTestOneInput);
  }

  @AfterAll
  static void stopBroker() throws IOException {
    ConnectionFuzzer.fuzzerTearDown();
  }

  private static Stream<DynamicTest> replay(String name, ThrowingConsumer<byte[]> fuzzer)
      throws IOException {
    try (Stream<Path> listing = Files.list(Path.of("src/test/fuzz", name))) {
      List<Path> inputs = listing.sorted().toList();
      assertThat(inputs).isNotEmpty();
      return inputs.stream()
          .map(file -> dynamicTest(file.toString(), () -> fuzzer.accept(Files.readAllBytes(file))));
    }
  }
}
