package dev.warren.federation.shovel;

import static dev.warren.federation.definition.TestParameters.shovel;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.federation.definition.ShovelSpec;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoopDetectorTest {
  private static ShovelSpec between(String from, String to) {
    return shovel("'src-queue': '%s', 'dest-queue': '%s'".formatted(from, to));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'src-queue': 'a', 'dest-queue': 'a'",
        "'src-queue': 'a', 'dest-exchange': '', 'dest-exchange-key': 'a'",
        "'src-exchange': 'a', 'src-exchange-key': 'k'"
      })
  void aShovelIntoItsOwnSourceIsRefused(String members) {
    assertThatThrownBy(() -> LoopDetector.refuse(shovel(members), Map.of()))
        .hasMessageContaining("leads back to its own source");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'src-queue': 'a', 'dest-queue': 'a', 'src-delete-after': 'queue-length'",
        "'src-queue': 'a', 'dest-exchange': 'a'",
        "'src-queue': 'a', 'dest-queue': 'a', 'dest-uri': 'amqp:///other'",
        "'src-exchange': 'a', 'src-exchange-key': 'k', 'dest-exchange-key': 'other'"
      })
  void aShovelThatNeedNotLoopForEverIsAllowed(String members) {
    assertThatCode(() -> LoopDetector.refuse(shovel(members), Map.of())).doesNotThrowAnyException();
  }

  @Test
  void aLoopThroughOthersNamesThemInOrder() {
    Map<String, ShovelSpec> others =
        Map.of("second", between("b", "c"), "third", between("c", "a"), "aside", between("b", "z"));

    assertThatThrownBy(() -> LoopDetector.refuse(between("a", "b"), others))
        .hasMessageContaining("queue 'a', through shovel 'second' and 'third',");
  }

  @Test
  void aLoopAmongOthersIsNotThisShovelsFault() {
    Map<String, ShovelSpec> others = Map.of("out", between("b", "c"), "back", between("c", "b"));

    assertThatCode(() -> LoopDetector.refuse(between("a", "b"), others)).doesNotThrowAnyException();
  }
}
