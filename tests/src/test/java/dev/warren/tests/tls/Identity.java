package dev.warren.tests.tls;

import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLDistPoint;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.DistributionPoint;
import org.bouncycastle.asn1.x509.DistributionPointName;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509CRLHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v2CRLBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.jspecify.annotations.Nullable;

/** A new key and its certificate, which is good for 127.0.0.1. Issuers have EC keys. */
public record Identity(KeyPair keys, List<X509Certificate> chain) {
  private static final AtomicLong SERIAL = new AtomicLong();
  private static final Duration DAY = Duration.ofDays(1);

  public static Identity root(String subject) throws Exception {
    return make(null, subject, "EC", true, Instant.now());
  }

  Identity intermediate(String subject) throws Exception {
    return make(this, subject, "EC", true, Instant.now());
  }

  public Identity issue(String subject) throws Exception {
    return issue(subject, "EC");
  }

  Identity issue(String subject, String algorithm) throws Exception {
    return make(this, subject, algorithm, false, Instant.now());
  }

  Identity issueExpired(String subject) throws Exception {
    return make(this, subject, "EC", false, Instant.now().minus(DAY.multipliedBy(2)));
  }

  /** Issues a certificate that names the address of its revocation list. */
  Identity issueListedAt(String subject, String url) throws Exception {
    var name =
        new DistributionPointName(
            new GeneralNames(new GeneralName(GeneralName.uniformResourceIdentifier, url)));
    var points =
        new CRLDistPoint(new DistributionPoint[] {new DistributionPoint(name, null, null)});
    return make(
        this,
        subject,
        "EC",
        false,
        Instant.now(),
        Extension.create(Extension.cRLDistributionPoints, false, points));
  }

  /** Signs a revocation list that is current until so many days from now. */
  X509CRLHolder revoke(int days, Identity... revoked) throws Exception {
    Date issued = Date.from(Instant.now().minus(DAY.multipliedBy(2)));
    var list =
        new JcaX509v2CRLBuilder(certificate(), issued)
            .setNextUpdate(Date.from(Instant.now().plus(DAY.multipliedBy(days))));
    for (Identity each : revoked) {
      list.addCRLEntry(each.certificate().getSerialNumber(), issued, CRLReason.keyCompromise);
    }
    return list.build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()));
  }

  private static Identity make(
      @Nullable Identity issuer,
      String subject,
      String algorithm,
      boolean issues,
      Instant validAt,
      Extension... more)
      throws Exception {
    KeyPair keys = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
    var name = new X500Principal(subject);
    GeneralName[] otherNames = {
      new GeneralName(GeneralName.iPAddress, "127.0.0.1"),
      new GeneralName(GeneralName.dNSName, "first.example"),
      new GeneralName(GeneralName.dNSName, "second.example")
    };
    var builder =
        new JcaX509v3CertificateBuilder(
                issuer == null ? name : issuer.certificate().getSubjectX500Principal(),
                BigInteger.valueOf(SERIAL.incrementAndGet()),
                Date.from(validAt.minus(DAY)),
                Date.from(validAt.plus(DAY)),
                name,
                keys.getPublic())
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(issues))
            .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(otherNames));
    for (Extension extension : more) {
      builder.addExtension(extension);
    }
    var signed =
        builder.build(
            new JcaContentSignerBuilder("SHA256withECDSA")
                .build((issuer == null ? keys : issuer.keys).getPrivate()));
    List<X509Certificate> chain = new ArrayList<>(issuer == null ? List.of() : issuer.chain);
    chain.add(0, new JcaX509CertificateConverter().getCertificate(signed));
    return new Identity(keys, chain);
  }

  X509Certificate certificate() {
    return chain.get(0);
  }

  /** What shows this certificate in a handshake. */
  KeyManager[] keyManagers() throws Exception {
    char[] password = {'x'};
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry("own", keys.getPrivate(), password, chain.toArray(X509Certificate[]::new));
    var factory = KeyManagerFactory.getInstance("SunX509");
    factory.init(store, password);
    return factory.getKeyManagers();
  }

  public String certificatePem() throws IOException {
    return pem(certificate());
  }

  public String keyPem() throws IOException {
    return pem(new JcaPKCS8Generator(keys.getPrivate(), null));
  }

  static String pem(Object block) throws IOException {
    var text = new StringWriter();
    try (var writer = new JcaPEMWriter(text)) {
      writer.writeObject(block);
    }
    return text.toString();
  }
}
