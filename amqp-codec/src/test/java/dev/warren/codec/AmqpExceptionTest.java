package dev.warren.codec;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AmqpExceptionTest {
  @Test
  void aTextThatFitsIsKept() {
    assertThat(replyText("a".repeat(243))).isEqualTo("NOT_FOUND - " + "a".repeat(243)).hasSize(255);
  }

  @Test
  void aLongerTextEndsInDots() {
    assertThat(replyText("a".repeat(244))).isEqualTo("NOT_FOUND - " + "a".repeat(240) + "...");
  }

  @Test
  void theCutSparesCharacters() {
    assertThat(replyText("a" + "☃".repeat(100)))
        .isEqualTo("NOT_FOUND - a" + "☃".repeat(79) + "...");
  }

  private static String replyText(String detail) {
    return new AmqpException(ReplyCode.NOT_FOUND, detail).replyText();
  }
}
