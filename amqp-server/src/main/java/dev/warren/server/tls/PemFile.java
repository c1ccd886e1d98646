package dev.warren.server.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.bc.BcPEMDecryptorProvider;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;

/**
 * The content of a PEM file when it was read. No error quotes it.
 *
 * @param setting the key that names the file
 */
record PemFile(String setting, Path path, String text) {
  private static final int MAX_BYTES = 4 << 20;

  static PemFile read(String setting, Path path) throws IOException {
    PemFile unread = new PemFile(setting, path, "");
    byte[] bytes;
    try (InputStream in = Files.newInputStream(path)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (NoSuchFileException e) {
      throw unread.error("does not exist");
    } catch (AccessDeniedException e) {
      throw unread.error("may not be read by this user");
    } catch (IOException e) {
      throw unread.error("cannot be read: " + e.getMessage());
    }
    if (bytes.length > MAX_BYTES) {
      throw unread.error("is larger than 4 MiB");
    }
    return new PemFile(setting, path, new String(bytes, UTF_8));
  }

  /** Returns the certificates in the file's order, or throws if there are none. */
  List<X509Certificate> certificates() throws IOException {
    List<X509Certificate> certificates = new ArrayList<>();
    for (Object block : blocks()) {
      if (block instanceof X509CertificateHolder certificate) {
        try {
          certificates.add(new JcaX509CertificateConverter().getCertificate(certificate));
        } catch (CertificateException e) {
          throw error("holds a certificate that cannot be used: " + e.getMessage());
        }
      }
    }
    if (certificates.isEmpty()) {
      throw error("holds no certificate in PEM form");
    }
    return certificates;
  }

  PrivateKey key(String password, String passwordSetting) throws IOException {
    for (Object block : blocks()) {
      if (block instanceof PrivateKeyInfo key) {
        return convert(key);
      } else if (block instanceof PEMKeyPair pair) {
        return convert(pair.getPrivateKeyInfo());
      } else if (block instanceof PEMEncryptedKeyPair
          || block instanceof PKCS8EncryptedPrivateKeyInfo) {
        return convert(decrypt(block, password.toCharArray(), passwordSetting));
      }
    }
    throw error("holds no private key in PEM form");
  }

  private PrivateKeyInfo decrypt(Object block, char[] password, String passwordSetting)
      throws IOException {
    if (password.length == 0) {
      throw error("is encrypted, and " + passwordSetting + " is not set");
    }
    try {
      return block instanceof PEMEncryptedKeyPair pair
          ? pair.decryptKeyPair(new BcPEMDecryptorProvider(password)).getPrivateKeyInfo()
          : ((PKCS8EncryptedPrivateKeyInfo) block)
              .decryptPrivateKeyInfo(
                  new JcePKCSPBEInputDecryptorProviderBuilder()
                      .setProvider(new BouncyCastleProvider())
                      .build(password));
    } catch (IOException | PKCSException | RuntimeException e) {
      throw error("cannot be decrypted with " + passwordSetting);
    }
  }

  private PrivateKey convert(PrivateKeyInfo key) throws IOException {
    try {
      return new JcaPEMKeyConverter().getPrivateKey(key);
    } catch (IOException e) {
      throw error("holds a kind of key that this JDK cannot use");
    }
  }

  private List<Object> blocks() throws IOException {
    try {
      return blocksIn(text);
    } catch (IOException | RuntimeException e) {
      throw error("holds a PEM block that is cut short or damaged");
    }
  }

  static List<Object> blocksIn(String text) throws IOException {
    String clean = text.replace("\uFEFF", "").lines().map(String::strip).collect(joining("\n"));
    List<Object> blocks = new ArrayList<>();
    try (PEMParser parser = new PEMParser(new StringReader(clean))) {
      for (Object block; (block = parser.readObject()) != null; ) {
        blocks.add(block);
      }
    }
    return blocks;
  }

  IOException error(String problem) {
    return new IOException(this + " " + problem);
  }

  @Override
  public String toString() {
    return setting + " " + path.toAbsolutePath();
  }
}
