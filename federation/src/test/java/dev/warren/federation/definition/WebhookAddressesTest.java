package dev.warren.federation.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The check alone: no name is looked up, and nothing is connected to. */
class WebhookAddressesTest {
  @ParameterizedTest
  @CsvSource({
    "169.254.0.0, link-local",
    "169.254.169.254, link-local",
    "169.254.255.255, link-local",
    "[fe80::1], link-local",
    "[FEBF:0:0:0:0:0:0:1], link-local",
    "[::ffff:169.254.1.1], link-local",
    "[::ffff:a9fe:101], link-local",
    "[::a9fe:101], link-local",
    "[::ffff:0:a9fe:101], link-local",
    "[64:ff9b::a9fe:101], link-local",
    "[2002:a9fe:101::1], link-local",
    "100.100.100.200, metadata",
    "168.63.129.16, metadata",
    "192.0.0.192, metadata",
    "[fd00:ec2::254], metadata",
    "[fd20:ce::254], metadata",
    "[::ffff:100.100.100.200], metadata"
  })
  void refusesAsALiteralAndAsAResolvedAddress(String host, String why) throws Exception {
    byte[] bytes = NetUtil.createByteArrayFromIpAddressString(host);

    assertThat(WebhookAddresses.hostRefusalReason(host)).contains(why);
    assertThat(WebhookAddresses.refusalReason(InetAddress.getByAddress(bytes))).contains(why);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2852039166", "0xA9FEA9FE", "0251.0376.0251.0376", "169.254.43518", "169.16689662",
        "0xa9.0xfe.1.1", "169.254.001.001", "169.254.1.1.", "425.510.1.1", "[fe80::1%25eth0]",
        "[169.254.1.1]", "[]", "[::g]"
      })
  void refusesNumbersThatResolversReadDifferently(String host) {
    assertThat(WebhookAddresses.hostRefusalReason(host))
        .isEqualTo("not an address in its usual form");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a..b", "a\\b", "%31%36%39.example", "."})
  void refusesWhatIsNoName(String host) {
    assertThat(WebhookAddresses.hostRefusalReason(host)).isEqualTo("not a host name");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "crm.example",
        "crm.example.",
        "crm_1",
        "1e100.example",
        "127.0.0.1",
        "10.0.0.1",
        "[::1]",
        "169.253.255.255",
        "169.255.0.0",
        "100.100.100.201",
        "[fe7f::1]",
        "[fec0::1]",
        "[::ffff:10.0.0.1]",
        "[2001:db8::a9fe:101]"
      })
  void allowsTheRest(String host) {
    assertThat(WebhookAddresses.hostRefusalReason(host)).isNull();
  }

  @Test
  void aUrlIsHeldToTheCheck() {
    assertThatThrownBy(() -> WebhookUrl.parse("http://crm.example@169.254.1.1:80/?token=hush"))
        .hasMessage("the host of 'url' is a link-local address");
  }
}
