package dev.warren.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupFormatTest {
  @TempDir Path directory;

  private byte[] backupOf(Encryption encryption) throws IOException {
    BackupFormat format = new BackupFormat(encryption);
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    file.write(format.frame(0, false, "secret ".getBytes(StandardCharsets.UTF_8)));
    file.write(format.frame(1, true, "content".getBytes(StandardCharsets.UTF_8)));
    assertThat(format.fileSize(14, 2)).isEqualTo(file.size());
    return file.toByteArray();
  }

  private String read(byte[] backup, MasterKeys keys) throws IOException {
    try (BackupReader in =
        new BackupReader(Files.write(directory.resolve("backup"), backup), keys, read -> {})) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private MasterKeys key(String letter) throws IOException {
    return MasterKeys.read(
        Files.writeString(directory.resolve(letter), letter.repeat(42) + "A="), null);
  }

  @Test
  void everyCutAndEveryChangedByteIsRefused() throws IOException {
    byte[] whole = backupOf(Encryption.OFF);
    assertThat(read(whole, MasterKeys.NONE)).isEqualTo("secret content");
    for (int at = 0; at < whole.length; at++) {
      byte[] changed = whole.clone();
      changed[at] ^= 1;
      for (byte[] bad :
          List.of(changed, Arrays.copyOf(whole, at), Arrays.copyOf(whole, whole.length + 1))) {
        assertThatThrownBy(() -> read(bad, MasterKeys.NONE))
            .isInstanceOf(IOException.class)
            .hasMessageMatching(".*(damaged|cut short).*");
      }
    }
  }

  @Test
  void anEncryptedOneOpensOnlyWithItsKey() throws IOException {
    try (DataDirectory data = DataDirectory.open(directory.resolve("data"), key("a"))) {
      byte[] backup = backupOf(data.encryption());
      assertThat(new String(backup, StandardCharsets.ISO_8859_1)).doesNotContain("secret");
      assertThat(read(backup, key("a"))).isEqualTo("secret content");
      assertThatThrownBy(() -> read(backup, key("b"))).hasMessageContaining("another key");
      assertThatThrownBy(() -> read(backup, MasterKeys.NONE))
          .hasMessageContaining("no key is given");
    }
  }
}
