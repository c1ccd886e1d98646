package dev.warren.launcher.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The values are from {@code rabbitmqctl} 4.2.5, with the passphrase {@code hush}. */
class DecrypterTest extends OnFiles {
  private static final String SHORT =
      "YtpeEoY7ri4zemF68fov+ZI90PUhcxMxyMb5qqu8RZn5jz70NPBhhXN2UP2oHyce";
  private static final String URI =
      "tmV7kl35u3162RUOJZ5pwZMcg9s4QoaFPt14pfVF7cXeX4/kXjiDLOnhK7wfVorFSadeGvFj0YJit/fuS6928A==";

  private Path terms(String decoder, String value) throws IOException {
    return write(
        "advanced.config",
        "[{rabbit, [{config_entry_decoder, ["
            + decoder
            + "]}, {cluster_name, {encrypted, <<\""
            + value
            + "\">>}}]}].");
  }

  @Test
  void decryptsTermsAndLines() throws IOException {
    terms("{passphrase, <<\"hush\">>}", SHORT);
    Settings settings = read("default_pass = encrypted:" + SHORT);

    assertThat(settings.identity().clusterName()).isEqualTo("in-a-line");
    assertThat(settings.firstStart().password().reveal()).isEqualTo("in-a-line");
    assertThat(settings.ignoredKeys()).isEmpty();
  }

  @Test
  void takesOtherAlgorithmsAndAPassphraseFromAFile() throws IOException {
    write("phrase", "hush\r\n");
    terms(
        "{passphrase, {file, \"phrase\"}}, {cipher, aes_256_cbc}, {hash, sha512}, {iterations, 1000}",
        URI);

    assertThat(read("").identity().clusterName()).isEqualTo("amqp://u:p@far/v");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {passphrase, <<"wrong">>} | cannot be decrypted
      {passphrase, prompt} | does not prompt
      {passphrase, <<"wrong">>}, {cipher, des_cbc} | cipher must be aes_128_cbc or
      """)
  void saysWhyItCannot(String decoder, String message) throws IOException {
    assertThat(errorIn(terms(decoder, SHORT)))
        .startsWith("advanced.config:1:")
        .contains(message)
        .doesNotContain("wrong");
  }
}
