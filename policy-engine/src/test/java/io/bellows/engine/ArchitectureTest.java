package io.bellows.engine;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.bellows.policy.Policy;
import java.time.Clock;
import java.util.Date;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses ENGINE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.bellows");

    @Test
    void theEngineKnowsNoCloudNetworkFileOrLogger() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "software.amazon..",
                        "com.amazonaws..",
                        "com.google..",
                        "java.net..",
                        "javax.net..",
                        "java.nio.file..",
                        "java.nio.channels..",
                        "java.util.logging..",
                        "org.slf4j..")
                .check(ENGINE);
    }

    @Test
    void theEngineReadsNoClockEnvironmentOrRandomness() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Clock.class, Random.class, UUID.class, Date.class, System.class, Thread.class)
                .orShould()
                .callMethodWhere(DescribedPredicate.<JavaMethodCall>describe(
                        "the time or a random number is asked for",
                        call -> call.getTargetOwner().getPackageName().startsWith("java.")
                                && call.getName().matches("now|random|systemDefault")))
                .check(ENGINE);
    }

    @Test
    void noStageAsksWhichCloudItIsOn() {
        noClasses()
                .that()
                .resideInAPackage("io.bellows.engine.*")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Cloud.class)
                .check(ENGINE);
    }

    @Test
    void sizingNeverAsksWhichSourcesWereRead() {
        noClasses()
                .that()
                .resideInAPackage("io.bellows.engine.sizing")
                .should()
                .callMethodWhere(DescribedPredicate.<JavaMethodCall>describe(
                        "a source is asked for",
                        call -> call.getTargetOwner().isEquivalentTo(Snapshot.class)
                                || (call.getTargetOwner().isEquivalentTo(Policy.class)
                                        && call.getName().startsWith("read"))))
                .check(ENGINE);
    }
}
