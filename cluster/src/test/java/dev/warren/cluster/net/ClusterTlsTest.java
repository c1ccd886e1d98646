package dev.warren.cluster.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.security.KeyPair;
import java.security.MessageDigest;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterTlsTest {
  /** Nodes of different versions and JDKs meet in a rolling upgrade. */
  @Test
  void aSecretAlwaysGivesTheSameValidCertificate() throws Exception {
    KeyPair keys = ClusterTls.keysOf("secret");
    X509Certificate certificate = ClusterTls.certify(keys);
    certificate.verify(keys.getPublic());
    certificate.checkValidity();
    assertThat(
            HexFormat.of()
                .formatHex(MessageDigest.getInstance("SHA-256").digest(certificate.getEncoded())))
        .isEqualTo("8f21fdf1b4239ee48baab05565878251d44d20bd6ea080a89be87e0645db64a4");
  }

  /** Nodes on different platforms meet too. */
  @ParameterizedTest
  @CsvSource({"JDK,JDK", "JDK,OPENSSL", "OPENSSL,JDK", "OPENSSL,OPENSSL"})
  void onlyTheSameSecretIsLetIn(SslProvider server, SslProvider client) throws Exception {
    assumeTrue(OpenSsl.isAvailable() || (server == SslProvider.JDK && client == SslProvider.JDK));
    SslContext listening = ClusterTls.of(List.of("secret"), server).server();

    assertThat(shakesHands(listening, ClusterTls.of(List.of("secret"), client).client())).isTrue();
    assertThat(shakesHands(listening, ClusterTls.of(List.of("another"), client).client()))
        .isFalse();
    var gullible =
        SslContextBuilder.forClient()
            .sslProvider(client)
            .trustManager(InsecureTrustManagerFactory.INSTANCE)
            .endpointIdentificationAlgorithm(null);
    assertThat(shakesHands(listening, gullible.build())).as("without a certificate").isFalse();
  }

  @ParameterizedTest
  @CsvSource({"JDK,OPENSSL", "OPENSSL,JDK"})
  void aNodeWithTwoSecretsMeetsNodesThatHaveEither(SslProvider own, SslProvider others)
      throws Exception {
    assumeTrue(OpenSsl.isAvailable());
    ClusterTls changing = ClusterTls.of(List.of("new", "old"), own);
    for (String secret : List.of("new", "old", "another")) {
      ClusterTls other = ClusterTls.of(List.of(secret), others);
      assertThat(
              List.of(
                  shakesHands(changing.server(), other.client()),
                  shakesHands(other.server(), changing.client())))
          .as(secret)
          .containsOnly(!secret.equals("another"));
    }
  }

  @Test
  void aCopiedCertificateForAnotherKeyProvesNothing() throws Exception {
    X509Certificate genuine = ClusterTls.certify(ClusterTls.keysOf("secret"));
    X509Certificate[] chain = {ClusterTls.certify(ClusterTls.keysOf("another")), genuine};
    assertThatThrownBy(() -> new SignatureTrust(List.of(genuine)).checkClientTrusted(chain, "EC"))
        .isInstanceOf(CertificateException.class);
  }

  private static boolean shakesHands(SslContext server, SslContext client) {
    SslHandler handler = server.newHandler(ByteBufAllocator.DEFAULT);
    var listener = new EmbeddedChannel(handler);
    var caller = new EmbeddedChannel(client.newHandler(ByteBufAllocator.DEFAULT));
    try {
      for (int flight = 0; flight < 4; flight++) {
        for (Object bytes; (bytes = caller.readOutbound()) != null; ) {
          listener.writeInbound(bytes);
        }
        for (Object bytes; (bytes = listener.readOutbound()) != null; ) {
          caller.writeInbound(bytes);
        }
      }
      return handler.handshakeFuture().isSuccess();
    } catch (DecoderException refused) {
      return false;
    }
  }
}
