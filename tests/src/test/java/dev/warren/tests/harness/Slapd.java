package dev.warren.tests.harness;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * OpenLDAP's server on loopback, with a small company in it. Each user's password is {@code
 * secret}. Alice is in {@code hr}, which is in {@code staff}; Root is in {@code admins}; Bob is in
 * no group.
 */
public final class Slapd implements AutoCloseable {
  public static final String PEOPLE = "ou=people,dc=corp";

  /** Where {@code .ci/run} unpacks Debian's package. Without that, an installed one is used. */
  private static final Path UNPACKED = Path.of("/usr/local/lib/slapd");

  private static final Path ROOT = Files.isDirectory(UNPACKED) ? UNPACKED : Path.of("/");

  public final int port = Ports.next();
  public final int tlsPort = Ports.next();
  private final Path directory;
  private final Path settings;
  private final boolean hasTls;
  private Process process;

  /** Starts it. With settings for TLS it also listens on {@link #tlsPort}. */
  public Slapd(Path parent, String... tlsSettings) throws IOException {
    directory = Files.createDirectories(parent.resolve("slapd"));
    hasTls = tlsSettings.length > 0;
    settings =
        Files.writeString(
            directory.resolve("slapd.conf"),
            """
            include %1$s/core.schema
            include %1$s/cosine.schema
            include %1$s/inetorgperson.schema
            %2$s
            # As Active Directory does, it takes any DN with an empty password.
            allow bind_anon_dn
            database ldif
            suffix dc=corp
            directory %3$s
            access to * by users read by anonymous auth
            """
                .formatted(
                    ROOT.resolve("etc/ldap/schema"),
                    String.join("\n", tlsSettings),
                    Files.createDirectory(directory.resolve("data"))));
    Path entries = Files.writeString(directory.resolve("entries.ldif"), entries());
    Process load = run("-T", "add", "-f", settings.toString(), "-l", entries.toString());
    assertThat(load.onExit().join().exitValue()).as(log()).isZero();
    start();
  }

  private static String entries() {
    return String.join(
        "\n",
        "dn: dc=corp\nobjectClass: domain\ndc: corp\n",
        "dn: ou=people,dc=corp\nobjectClass: organizationalUnit\nou: people\n",
        "dn: ou=groups,dc=corp\nobjectClass: organizationalUnit\nou: groups\n",
        user("alice"),
        user("bob"),
        user("root"),
        user("reader"),
        user("Müller, Jo"),
        group("admins", "uid=root," + PEOPLE),
        group(
            "hr",
            "uid=alice," + PEOPLE,
            "uid=Müller\\, Jo," + PEOPLE,
            "uid=root," + PEOPLE,
            "cn=staff,ou=groups,dc=corp"),
        group("staff", "cn=hr,ou=groups,dc=corp"));
  }

  private static String user(String name) {
    return """
        dn: uid=%s,%s
        objectClass: inetOrgPerson
        uid: %3$s
        cn: %3$s
        sn: %3$s
        description: ^shared[.]
        userPassword: secret
        """
        .formatted(name.replace(",", "\\,"), PEOPLE, name);
  }

  private static String group(String name, String... members) {
    return "dn: cn=%1$s,ou=groups,dc=corp\nobjectClass: groupOfNames\ncn: %1$s\nmember: %2$s\n"
        .formatted(name, String.join("\nmember: ", members));
  }

  public void start() throws IOException {
    String urls = "ldap://127.0.0.1:" + port + (hasTls ? " ldaps://127.0.0.1:" + tlsPort : "");
    process = run("-d", "none", "-f", settings.toString(), "-h", urls);
    eventually().until(() -> !process.isAlive() || listens());
    assertThat(process.isAlive()).as(log()).isTrue();
  }

  private boolean listens() {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }

  private Process run(String... arguments) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(ROOT.resolve("usr/sbin/slapd").toString());
    builder.command().addAll(List.of(arguments));
    try (Stream<Path> libraries = Files.list(ROOT.resolve("usr/lib"))) {
      builder
          .environment()
          .put(
              "LD_LIBRARY_PATH",
              libraries
                  .map(Path::toString)
                  .filter(name -> name.contains("-linux-"))
                  .collect(Collectors.joining(":")));
    }
    return builder
        .redirectErrorStream(true)
        .redirectOutput(directory.resolve("log").toFile())
        .start();
  }

  private String log() throws IOException {
    return Files.readString(directory.resolve("log"));
  }

  /** The settings that make a broker ask this server first, and then its own users. */
  public String[] brokerSettings() {
    return new String[] {
      "auth_backends.1 = ldap",
      "auth_backends.2 = internal",
      "auth_ldap.servers.1 = 127.0.0.1",
      "auth_ldap.port = " + port,
      "auth_ldap.user_dn_pattern = uid=${username}," + PEOPLE
    };
  }

  /** Removes a user's entry, which this kind of database keeps in a file of its own. */
  public void remove(String user) throws IOException {
    Files.delete(directory.resolve("data/dc=corp/ou=people/uid=" + user + ".ldif"));
  }

  public void stop() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    stop();
  }
}
