package dev.warren.tests.architecture;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.File;
import java.io.RandomAccessFile;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.NetworkChannel;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ModuleOrderTest {
  private static final String TESTS = "dev.warren.tests..";

  /** Each may depend only on those before it. */
  private static final List<String> MODULES =
      Stream.of(
              "codec",
              "routing",
              "storage",
              "broker",
              "cluster",
              "server",
              "federation",
              "management",
              "launcher",
              "junit")
          .map(name -> "dev.warren." + name + "..")
          .toList();

  private static final JavaClasses CLASSES = new ClassFileImporter().importPackages("dev.warren");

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
      resideInAnyPackage("dev.warren.broker.queue..");
  private static final DescribedPredicate<JavaClass> STORAGE =
      resideInAnyPackage("dev.warren.storage..", "net.openhft..");
  private static final DescribedPredicate<JavaClass> RAFT = resideInAnyPackage("io.microraft..");
  private static final DescribedPredicate<JavaClass> BEYOND_JUNIT =
      resideOutsideOfPackages("java..", "org.junit..", "org.jspecify..", "dev.warren.junit..", "");

  @Test
  void everyClassBelongsToAModule() {
    classes()
        .that()
        .resideOutsideOfPackage(TESTS)
        .should()
        .resideInAnyPackage(MODULES.toArray(String[]::new))
        .check(CLASSES);
  }

  @Test
  void modulesDependOnlyOnEarlierOnes() {
    for (int index = 0; index < MODULES.size() - 1; index++) {
      String[] later = MODULES.subList(index + 1, MODULES.size()).toArray(String[]::new);
      assertUnaware(MODULES.get(index), resideInAnyPackage(later));
    }
  }

  static Stream<Arguments> boundaries() {
    return Stream.of(
        arguments("codec", SOCKETS),
        arguments("routing", SOCKETS.or(FILES).or(THREADS)),
        arguments("storage", AMQP_TYPES),
        arguments("broker", SOCKETS.or(HTTP).or(RAFT)),
        arguments("cluster", QUEUE_RULES),
        arguments("server", STORAGE.or(RAFT)),
        arguments("federation", STORAGE.or(RAFT)),
        arguments("management", STORAGE.or(RAFT)),
        arguments("junit", BEYOND_JUNIT),
        arguments("tests", resideInAnyPackage(MODULES.toArray(String[]::new))));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("boundaries")
  void aModuleKeepsToItsJob(String module, DescribedPredicate<JavaClass> forbidden) {
    assertUnaware("dev.warren." + module + "..", forbidden);
  }

  private static void assertUnaware(String module, DescribedPredicate<JavaClass> forbidden) {
    // A module without classes passes. A misnamed one fails everyClassBelongsToAModule.
    noClasses()
        .that()
        .resideInAPackage(module)
        .should()
        .dependOnClassesThat(forbidden)
        .allowEmptyShould(true)
        .check(CLASSES);
  }
}
