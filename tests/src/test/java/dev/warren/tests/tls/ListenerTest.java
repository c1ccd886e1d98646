package dev.warren.tests.tls;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.randomBytes;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaMiscPEMGenerator;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.junit.jupiter.api.Test;

@WarrenOnly
class ListenerTest extends OverTls {
  private static final String PASSWORD = "hunter2";

  @Test
  void carriesMessagesOfAnySizeOverBothVersions() throws Exception {
    warren.withJavaOptions("-Dio.netty.leakDetection.level=paranoid").start();
    assertThat(handshake("TLSv1.2").getProtocol()).isEqualTo("TLSv1.2");
    assertThat(handshake("TLSv1.3").getProtocol()).isEqualTo("TLSv1.3");

    try (Connection connection = client(null).newConnection()) {
      Channel channel = connection.createChannel();
      String queue = channel.queueDeclare().getQueue();
      Inbox inbox = Inbox.autoAck(channel, queue);
      for (int size : new int[] {0, 1, 16_384, 200_000, 10_000_000}) {
        channel.basicPublish("", queue, null, randomBytes(size, size));
        assertThat(inbox.next().getBody()).isEqualTo(randomBytes(size, size));
      }
    }
    assertThat(warren.terminate()).isZero();
    assertThat(warren.output()).doesNotContain("[error]");
  }

  @Test
  void offersOnlyWhatIsListedAndDropsThoseWhoSpeakNoTls() throws Exception {
    warren
        .withSettings(
            "ssl_options.versions.1 = tlsv1.2",
            "ssl_options.ciphers.1 = ECDHE-ECDSA-AES128-GCM-SHA256",
            "ssl_handshake_timeout = 3000")
        .start();
    var inTheClear = new Broker(URI.create("amqp://127.0.0.1:" + port));
    try (var silent = new RawClient(inTheClear)) {
      // On a busy machine the short timeout may strike any client, which then tries again.
      eventually()
          .ignoreExceptionsInstanceOf(IOException.class)
          .untilAsserted(
              () ->
                  assertThat(handshake("TLSv1.2").getCipherSuite())
                      .isEqualTo("TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"));
      assertThatIOException().isThrownBy(() -> handshake("TLSv1.3"));
      assertThatIOException()
          .isThrownBy(() -> handshake("TLSv1.2", "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384"));

      eventually()
          .ignoreExceptionsInstanceOf(IOException.class)
          .untilAsserted(
              () -> {
                try (var plain = new RawClient(inTheClear)) {
                  plain.write(new byte[] {'A', 'M', 'Q', 'P', 0, 0, 9, 1});
                }
                assertThat(warren.output()).contains("it does not speak TLS");
              });

      assertThat(silent.read(100)).as("at most an alert before the end").hasSizeLessThan(100);
    }
  }

  @Test
  void takesUpRenewedFilesInEveryFormAndKeepsItsConnections() throws Exception {
    warren.withSettings("ssl_options.password = " + PASSWORD).start();
    var bouncyCastle = new BouncyCastleProvider();
    try (Connection old = client(null).newConnection()) {
      Identity rsa = root.issue("CN=traditional, O=encrypted", "RSA");
      var traditional =
          new JcePEMEncryptorBuilder("AES-128-CBC")
              .setProvider(bouncyCastle)
              .build(PASSWORD.toCharArray());
      Files.writeString(certFile, "\uFEFF" + rsa.certificatePem().replace("\n", " \r\n"));
      eventually(() -> assertThat(warren.output()).contains("is not the key of the first"));
      assertThat(served()).isEqualTo(server.certificate());
      Files.writeString(
          keyFile, Identity.pem(new JcaMiscPEMGenerator(rsa.keys().getPrivate(), traditional)));
      eventually(() -> assertThat(served()).isEqualTo(rsa.certificate()));
      assertThatIOException()
          .as("no forward secrecy")
          .isThrownBy(() -> handshake("TLSv1.2", "TLS_RSA_WITH_AES_128_GCM_SHA256"));

      Identity intermediate = root.intermediate("CN=Intermediate");
      Identity chained = intermediate.issue("CN=chained");
      var pkcs8 =
          new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
              .setProvider(bouncyCastle)
              .setPassword(PASSWORD.toCharArray())
              .build();
      Files.writeString(caFile, root.certificatePem() + intermediate.certificatePem());
      Files.writeString(certFile, chained.certificatePem());
      Files.writeString(
          keyFile, Identity.pem(new JcaPKCS8Generator(chained.keys().getPrivate(), pkcs8)));
      eventually().ignoreExceptions().until(() -> served().equals(chained.certificate()));

      Channel channel = old.createChannel();
      String queue = channel.queueDeclare().getQueue();
      send(channel, queue, "still here");
      assertThat(drain(channel, queue)).containsExactly("still here");
    }
    assertThat(warren.output()).doesNotContain(PASSWORD);
  }

  @Test
  void anUnusableFileStopsTheStartAndIsNamed() throws Exception {
    String key = server.keyPem();
    Files.writeString(keyFile, key.substring(0, key.length() / 2));

    assertThat(warren.launch().awaitExit()).isOne();

    assertThat(warren.output())
        .contains("warren: ssl_options.keyfile " + keyFile + " holds a PEM block that is cut short")
        .doesNotContain("Listening", "\tat ", key.lines().toList().get(1));
  }
}
