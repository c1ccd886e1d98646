package dev.warren.launcher;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.File;
import java.io.RandomAccessFile;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.NetworkChannel;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the source to the layout that docs/architecture.md describes. */
class ArchitectureTest {
  /** Each may depend only on those before it. */
  private static final List<String> MODULES =
      Stream.of(
              "concurrent",
              "codec",
              "routing",
              "storage",
              "queues",
              "broker",
              "cluster",
              "server",
              "amqp10",
              "auth",
              "federation",
              "management",
              "cli",
              "launcher")
          .map(name -> "dev.warren." + name + "..")
          .toList();

  /** The JVM or the JDK makes these, so they are public though no other package names them. */
  private static final Set<String> ENTRY_POINTS =
      Set.of("Warren", "ConsoleLog", "NoResetLogManager", "SettingsForCommands");

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(
              location ->
                  !location.matches(
                      Pattern.compile(".*(test-classes|/test|-tests\\.jar!)/dev/warren/.*")))
          .importPackages("dev.warren");

  private static final DescribedPredicate<JavaClass> SOCKETS =
      resideInAnyPackage(
              "io.netty.channel..", "io.netty.handler..", "io.vertx.core.net..", "javax.net..")
          .or(assignableTo(Socket.class))
          .or(assignableTo(ServerSocket.class))
          .or(assignableTo(NetworkChannel.class));
  private static final DescribedPredicate<JavaClass> HTTP =
      resideInAnyPackage("java.net.http..", "io.vertx.core.http..", "io.vertx.ext.web..");
  private static final DescribedPredicate<JavaClass> FILES =
      resideInAnyPackage("java.nio.file..", "java.nio.channels..")
          .or(assignableTo(File.class))
          .or(assignableTo(RandomAccessFile.class));
  private static final DescribedPredicate<JavaClass> THREADS =
      assignableTo(Thread.class)
          .or(assignableTo(Executor.class))
          .or(resideInAnyPackage("io.vertx.."));
  private static final DescribedPredicate<JavaClass> AMQP_TYPES =
      resideInAnyPackage("dev.warren.codec..", "dev.warren.routing..", "com.rabbitmq..");

  private static final DescribedPredicate<JavaClass> QUEUE_RULES =
      resideInAnyPackage("dev.warren.queues.state..", "dev.warren.queues.live..");
  private static final DescribedPredicate<JavaClass> STORAGE =
      resideInAnyPackage("dev.warren.storage..", "net.openhft..");
  private static final DescribedPredicate<JavaClass> RAFT = resideInAnyPackage("io.microraft..");
  private static final DescribedPredicate<JavaClass> RUNNING_BROKER =
      resideInAnyPackage(
          "dev.warren.broker",
          "dev.warren.broker.client..",
          "dev.warren.broker.topology..",
          "dev.warren.cluster..",
          "dev.warren.management..");

  @Test
  void everyClassBelongsToAModule() {
    classes().should().resideInAnyPackage(MODULES.toArray(String[]::new)).check(CLASSES);
  }

  @Test
  void modulesDependOnlyOnEarlierOnes() {
    for (int index = 0; index < MODULES.size() - 1; index++) {
      String[] later = MODULES.subList(index + 1, MODULES.size()).toArray(String[]::new);
      assertUnaware(MODULES.get(index), resideInAnyPackage(later));
    }
  }

  @Test
  void noPackagesDependOnEachOtherInACircle() {
    slices().matching("dev.warren.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  /** What an interface holds is public whether it should be or not. */
  @Test
  void aTypeIsPublicOnlyIfAnotherPackageUsesIt() {
    assertThat(
            CLASSES.stream()
                .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                .filter(type -> type.getEnclosingClass().filter(JavaClass::isInterface).isEmpty())
                .filter(
                    type -> !ENTRY_POINTS.contains(type.getSimpleName()) && !isUsedElsewhere(type))
                .map(JavaClass::getName))
        .isEmpty();
  }

  /** A type that a public member of a public type shows is used by whoever calls that member. */
  private static boolean isUsedElsewhere(JavaClass type) {
    return type.getDirectDependenciesToSelf().stream()
            .anyMatch(use -> !use.getOriginClass().getPackageName().equals(type.getPackageName()))
        || type.getPackage().getClasses().stream()
            .filter(
                other -> !other.equals(type) && other.getModifiers().contains(JavaModifier.PUBLIC))
            .anyMatch(other -> shows(other, type));
  }

  private static boolean shows(JavaClass owner, JavaClass type) {
    return (owner.getEnclosingClass().equals(Optional.of(type)) && isUsedElsewhere(owner))
        || owner.getMembers().stream()
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
            .anyMatch(member -> member.getAllInvolvedRawTypes().contains(type));
  }

  static Stream<Arguments> boundaries() {
    return Stream.of(
        arguments("codec", SOCKETS),
        arguments("routing", SOCKETS.or(FILES).or(THREADS)),
        arguments("storage", AMQP_TYPES),
        arguments("queues", SOCKETS.or(HTTP).or(RAFT)),
        arguments("broker", SOCKETS.or(HTTP).or(RAFT)),
        arguments("cluster", QUEUE_RULES),
        arguments("server", STORAGE.or(RAFT)),
        arguments("amqp10", STORAGE.or(RAFT)),
        arguments("auth", STORAGE.or(RAFT)),
        arguments("federation", STORAGE.or(RAFT)),
        arguments("management", STORAGE.or(RAFT)),
        arguments("cli", STORAGE.or(RUNNING_BROKER)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("boundaries")
  void aModuleKeepsToItsJob(String module, DescribedPredicate<JavaClass> forbidden) {
    assertUnaware("dev.warren." + module + "..", forbidden);
  }

  private static void assertUnaware(String module, DescribedPredicate<JavaClass> forbidden) {
    noClasses()
        .that()
        .resideInAPackage(module)
        .should()
        .dependOnClassesThat(forbidden)
        .check(CLASSES);
  }
}
