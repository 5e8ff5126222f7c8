package io.bellows.cli.sites;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.cli.console.Console;
import io.bellows.core.BadInput;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Settings;
import io.bellows.engine.Cloud;
import io.bellows.policy.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;

/** The configuration that lists deployments. Each Terraform module outputs one such file. */
final class DeploymentsFile {
    private static final List<String> KEYS = List.of(
            "name", "cloud", "profile", "region", "project", "regions", "state", "policies", "mode", "settings");

    private DeploymentsFile() {}

    /** One file, or every YAML and JSON file of a folder. A faulty one among others goes to {@code faulty}, which may throw. */
    static List<Site> read(Path path, Console console, Consumer<BadInput> faulty) throws IOException {
        List<Path> files = List.of(path);
        if (Files.isDirectory(path)) {
            try (Stream<Path> listed = Files.list(path)) {
                files = listed.filter(file -> file.toString().matches("(?i).*\\.(ya?ml|json)"))
                        .sorted()
                        .toList();
            }
        }
        Map<String, Site> sites = new LinkedHashMap<>();
        List<BadInput> faults = new ArrayList<>();
        for (Path file : files) {
            try {
                add(file, sites, console);
            } catch (BadInput fault) {
                faults.add(fault);
            }
        }
        if (sites.isEmpty() && !faults.isEmpty()) {
            throw faults.get(0);
        }
        faults.forEach(faulty);
        return List.copyOf(sites.values());
    }

    private static void add(Path file, Map<String, Site> sites, Console console) throws IOException {
        JsonNode deployments = parse(file.toString(), console).path("deployments");
        if (!deployments.isArray() || deployments.isEmpty()) {
            throw new BadInput(file + ": deployments: expected a list, as Terraform's output cli_config has");
        }
        for (int index = 0; index < deployments.size(); index++) {
            Site site = site(file + ": deployments[" + index + "]", deployments.get(index), console);
            if (sites.putIfAbsent(site.name(), site) != null) {
                throw new BadInput(file + ": two deployments have the name " + Text.quote(site.name()));
            }
        }
    }

    private static JsonNode parse(String file, Console console) throws IOException {
        LoaderOptions options = new LoaderOptions();
        options.setAllowDuplicateKeys(false);
        options.setMaxAliasesForCollections(0);
        String text = console.read(file, 1, "a configuration");
        try {
            return Json.MAPPER.valueToTree(new Yaml(new SafeConstructor(options)).<Object>load(text));
        } catch (YAMLException | IllegalArgumentException broken) {
            throw new BadInput(file + ": not valid YAML: " + Text.oneLine(String.valueOf(broken.getMessage())));
        }
    }

    private static Site site(String where, JsonNode written, Console console) {
        ObjectNode entry = Json.object();
        written.properties().forEach(field -> {
            String key = field.getKey().toLowerCase(Locale.ROOT);
            if (!KEYS.contains(key)) {
                throw new BadInput(
                        where + "." + field.getKey() + ": not a known key; the keys are " + String.join(", ", KEYS));
            }
            entry.set(key, field.getValue());
        });
        UnaryOperator<String> text = key -> entry.path(key).isArray()
                ? entry.path(key).valueStream().map(JsonNode::asText).collect(Collectors.joining(","))
                : entry.path(key).asText("").strip();
        if (text.apply("name").isEmpty() || !text.apply("cloud").matches("(?i)emr|aws|dataproc|gcp")) {
            throw new BadInput(where + ": a deployment needs a name, and a cloud that is emr or dataproc");
        }
        Cloud cloud = text.apply("cloud").matches("(?i)emr|aws") ? Cloud.EMR : Cloud.DATAPROC;
        Map<String, String> settings = SiteOptions.settings(
                text.apply("profile"), text.apply(entry.has("regions") ? "regions" : "region"), text.apply("project"));
        settings.put(Settings.STATE, text.apply("state"));
        settings.put(Settings.POLICIES, text.apply("policies"));
        settings.put(Settings.MODE, text.apply("mode"));
        entry.path("settings")
                .properties()
                .forEach(setting ->
                        settings.put(setting.getKey(), setting.getValue().asText("")));
        return new Site(text.apply("name"), cloud, console.with(settings));
    }
}
