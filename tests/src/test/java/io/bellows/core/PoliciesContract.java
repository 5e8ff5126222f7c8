package io.bellows.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bellows.core.settings.Catalogue;
import io.bellows.policy.read.PolicyReader;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

interface PoliciesContract {
    Catalogue storing(String fileName, String content) throws IOException;

    @Test
    default void findsAPolicyByItsFilesNameAndSeesAnEdit() throws IOException {
        Catalogue policies = storing("etl.json", "{\"max\": 7}");
        assertThat(policies.reading("etl").orElseThrow().limits().max()).isEqualTo(7);
        storing("etl.json", "{\"max\": 8}");
        policies.refresh();
        assertThat(Stream.of("etl", "etl.json"))
                .allMatch(name -> policies.reading(name).orElseThrow().limits().max() == 8);
    }

    @Test
    default void refusesAMissingOrOversizedPolicyAndANameThatIsAPath() throws IOException {
        Catalogue policies = storing("huge.yaml", "max: 1\n#" + "x".repeat(PolicyReader.LARGEST_BYTES));
        assertThatThrownBy(() -> policies.reading("huge").orElseThrow()).hasMessageContaining("larger than 1 MB");
        Stream.of("absent", "../policies/huge")
                .forEach(name -> assertThatThrownBy(() -> policies.reading(name).orElseThrow())
                        .hasMessageContaining("no policy named"));
    }
}
