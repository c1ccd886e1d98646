package dev.warren.federation.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import org.junit.jupiter.api.Test;

/** What is made of a lookup's answer. No name is looked up, and nothing is connected to. */
class HostAddressesTest {
  private static InetAddress answer(int a, int b, int c, int d) throws IOException {
    return InetAddress.getByAddress(
        "crm.example", new byte[] {(byte) a, (byte) b, (byte) c, (byte) d});
  }

  @Test
  void givesLiteralsSoThatNothingIsResolvedAgain() throws IOException {
    assertThat(HostAddresses.checked(answer(10, 0, 0, 1), answer(127, 0, 0, 1)))
        .containsExactly("10.0.0.1", "127.0.0.1");
  }

  @Test
  void oneLinkLocalAddressRefusesThemAll() {
    assertThatThrownBy(() -> HostAddresses.checked(answer(10, 0, 0, 1), answer(169, 254, 1, 1)))
        .hasMessage("its host name leads to a link-local address, which is refused");
  }
}
