package dev.warren.launcher.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

class ManagementTest extends OnFiles {
  private static final String CERTIFICATE = "management.ssl.certfile = server.pem";

  @Test
  void httpsReplacesPlainHttpUnlessThatIsAskedForToo() throws IOException {
    Management secure = read(CERTIFICATE).management();
    assertThat(secure.https().orElseThrow().address()).isEqualTo(new InetSocketAddress(15671));
    assertThat(secure.tcp()).isEmpty();
    assertThat(read(CERTIFICATE, "management.tcp.port = 80").management().tcp())
        .contains(new InetSocketAddress(80));
  }

  @Test
  void theOlderKeysStillKeepThePortOnLoopback() throws IOException {
    assertThat(
            read("management.listener.ip = 127.0.0.1", "management.listener.port = 81")
                .management()
                .tcp())
        .contains(new InetSocketAddress(NetUtil.LOCALHOST4, 81));
    assertThat(read("management.tcp.listener = none").management().tcp()).isEmpty();
  }

  @Test
  void httpsNamesTheKeyThatItLacks() throws IOException {
    assertThat(error("management.ssl.port = 443"))
        .isEqualTo("management.ssl.port needs management.ssl.certfile");
    assertThat(error(CERTIFICATE, "management.ssl.verify = verify_peer"))
        .isEqualTo("management.ssl.verify = verify_peer needs management.ssl.cacertfile");
  }
}
