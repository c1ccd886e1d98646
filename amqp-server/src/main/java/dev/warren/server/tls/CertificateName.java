package dev.warren.server.tls;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.OtherName;
import org.jspecify.annotations.Nullable;

/** Selects the name in a client's certificate that is taken as the user name. */
public sealed interface CertificateName {
  /** Returns null if the certificate has no such name. */
  @Nullable String of(X509Certificate certificate);

  /** The whole subject, as in RFC 4514: {@code CN=payroll,O=Example}. */
  record Distinguished() implements CertificateName {
    /** RabbitMQ's words for the attributes that the JDK would give as numbers. */
    private static final Map<String, String> KEYWORDS =
        Map.of(
            "1.2.840.113549.1.9.1", "EMAILADDRESS",
            "2.5.4.4", "SN",
            "2.5.4.5", "SERIALNUMBER",
            "2.5.4.12", "TITLE",
            "2.5.4.42", "GIVENNAME",
            "2.5.4.43", "INITIALS",
            "2.5.4.44", "GENERATIONQUALIFIER",
            "2.5.4.46", "DNQUALIFIER",
            "2.5.4.65", "PSEUDONYM");

    @Override
    public @Nullable String of(X509Certificate certificate) {
      String name = certificate.getSubjectX500Principal().getName(X500Principal.RFC2253, KEYWORDS);
      return name.isEmpty() ? null : name;
    }
  }

  /** The subject's common names, joined by commas. */
  record Common() implements CertificateName {
    @Override
    public @Nullable String of(X509Certificate certificate) {
      X500Name subject = X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded());
      String names =
          Arrays.stream(subject.getRDNs())
              .flatMap(part -> Arrays.stream(part.getTypesAndValues()))
              .filter(pair -> pair.getType().equals(BCStyle.CN))
              .map(pair -> pair.getValue() instanceof ASN1String text ? text.getString() : "")
              .collect(Collectors.joining(","));
      return names.isEmpty() ? null : names;
    }
  }

  /**
   * One of the subject's alternative names.
   *
   * @param index counts from 0 among those of its type
   */
  record Alternative(Type type, int index) implements CertificateName {
    /** The kinds of name, with their tags in RFC 5280. */
    public enum Type {
      OTHER_NAME(0),
      EMAIL(1),
      DNS(2),
      URI(6),
      IP(7);

      private final int tag;

      Type(int tag) {
        this.tag = tag;
      }
    }

    @Override
    public @Nullable String of(X509Certificate certificate) {
      Collection<List<?>> names;
      try {
        names = certificate.getSubjectAlternativeNames();
      } catch (CertificateParsingException malformed) {
        return null;
      }
      return names == null
          ? null
          : names.stream()
              .filter(name -> name.get(0).equals(type.tag))
              .skip(index)
              .limit(1)
              .map(
                  name ->
                      name.get(1) instanceof byte[] other
                          ? otherName(other)
                          : name.get(1).toString())
              .filter(name -> !name.isEmpty())
              .findFirst()
              .orElse(null);
    }

    /** Returns the text in an encoded OtherName, which JDKs wrap in one tag or in two. */
    private static String otherName(byte[] encoded) {
      ASN1Encodable value = OtherName.getInstance(encoded).getValue();
      if (value instanceof ASN1TaggedObject tagged) {
        value = tagged.getBaseObject();
      }
      return value instanceof ASN1String text ? text.getString() : "";
    }
  }
}
