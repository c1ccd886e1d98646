package dev.warren.tests.architecture;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** These tests, and the users of {@code @WithWarren}, must see none of the broker's classes. */
class BlackBoxTest {
  private static final String TESTS = "dev.warren.tests";
  private static final String JUNIT = "dev.warren.junit";

  @Test
  void theTestsUseOnlyRealClients() {
    noClasses()
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("dev.warren..").and(resideOutsideOfPackages(TESTS + "..")))
        .check(new ClassFileImporter().importPackages(TESTS));
  }

  @Test
  void theJunitExtensionNeedsOnlyTheJdkAndJunit() {
    noClasses()
        .should()
        .dependOnClassesThat(
            resideOutsideOfPackages("java..", "org.junit..", "org.jspecify..", JUNIT, ""))
        .check(new ClassFileImporter().importPackages(JUNIT));
  }
}
