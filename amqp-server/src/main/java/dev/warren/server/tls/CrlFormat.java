package dev.warren.server.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CRLException;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.cert.X509CRLHolder;
import org.bouncycastle.cert.jcajce.JcaX509CRLConverter;

/** Reads revocation lists in PEM or DER form. */
final class CrlFormat {
  static final int MAX_BYTES = 16 << 20;

  private CrlFormat() {}

  /** Returns none if the bytes are something else. */
  static List<X509CRL> parse(byte[] bytes) throws IOException {
    if (bytes.length > MAX_BYTES) {
      throw new IOException("it is larger than 16 MiB");
    }
    String text = new String(bytes, UTF_8);
    List<X509CRL> lists = new ArrayList<>();
    boolean isPem = text.contains("-----BEGIN X509 CRL-----");
    try {
      for (Object block : isPem ? PemFile.blocksIn(text) : List.of(new X509CRLHolder(bytes))) {
        if (block instanceof X509CRLHolder list) {
          lists.add(new JcaX509CRLConverter().getCRL(list));
        }
      }
    } catch (IOException | CRLException | RuntimeException e) {
      if (isPem) {
        throw new IOException("it is cut short or damaged", e);
      }
    }
    return lists;
  }

  static boolean isSignedBy(X509CRL list, X509Certificate issuer) {
    if (!list.getIssuerX500Principal().equals(issuer.getSubjectX500Principal())) {
      return false;
    }
    try {
      list.verify(issuer.getPublicKey());
      return true;
    } catch (GeneralSecurityException namesake) {
      return false;
    }
  }
}
