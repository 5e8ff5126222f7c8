package io.bellows.policy.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaTest {
    private static final Path FILE = Path.of("docs/policy.schema.json");

    private static Schema schema() throws IOException {
        return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(Files.readString(FILE));
    }

    private static Stream<String> paths(JsonNode root, JsonNode schema, String path) {
        JsonNode node = schema.has("$ref") ? root.at(schema.get("$ref").asText().substring(1)) : schema;
        return Stream.concat(
                Stream.of(path),
                node.has("items")
                        ? paths(root, node.get("items"), path + "[]")
                        : node.path("properties")
                                .propertyStream()
                                .flatMap(key -> paths(
                                        root, key.getValue(), (path.isEmpty() ? "" : path + ".") + key.getKey())));
    }

    @Test
    void hasExactlyTheKeysThatTheReaderTakes() throws IOException {
        JsonNode root = new ObjectMapper().readTree(FILE.toFile());
        assertThat(paths(root, root, ""))
                .containsExactlyInAnyOrderElementsOf(
                        BellowsFormat.FORMAT.outline().paths());
    }

    @ParameterizedTest
    @ValueSource(strings = {"demand", "rules", "spot-with-fallback", "office-hours", "spark", "trino"})
    void everyExampleIsSoundFitsTheSchemaAndSurvivesImport(String name) throws IOException {
        String text = Files.readString(Path.of("examples", name + ".yaml"));
        Reading reading = PolicyReader.read(name, text);
        assertThat(reading.findings()).isEmpty();
        String written = PolicyWriter.write(reading.orElseThrow());
        assertThat(schema().validate(text, InputFormat.YAML)).isEmpty();
        assertThat(schema().validate(written, InputFormat.YAML)).isEmpty();
        assertThat(PolicyWriter.write(PolicyReader.read(name, written).orElseThrow()))
                .isEqualTo(written);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "min: 1",
                "{max: -1}",
                "{max: 1, demand: cheap}",
                "{max: 1, orderTimeout: 10}",
                "{max: 1, pools: [{min: 0}]}",
                "{max: 1, rules: [{when: {metric: a, above: 1, below: 2}, add: 1}]}"
            })
    void refusesWhatTheReaderRefuses(String policy) throws IOException {
        assertThat(PolicyReader.read("p", policy).policy()).isEmpty();
        assertThat(schema().validate(policy, InputFormat.YAML)).isNotEmpty();
    }
}
