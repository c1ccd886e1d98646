package dev.warren.cluster.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.KeyPair;
import java.security.MessageDigest;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class SharedKeyTest {
  /** Nodes of different versions and JDKs meet in a rolling upgrade. */
  @Test
  void aSecretAlwaysGivesTheSameValidCertificate() throws Exception {
    KeyPair keys = SharedKey.keysOf("secret");
    X509Certificate certificate = SharedKey.certify(keys);
    certificate.verify(keys.getPublic());
    certificate.checkValidity();
    assertThat(
            HexFormat.of()
                .formatHex(MessageDigest.getInstance("SHA-256").digest(certificate.getEncoded())))
        .isEqualTo("8f21fdf1b4239ee48baab05565878251d44d20bd6ea080a89be87e0645db64a4");
  }
}
