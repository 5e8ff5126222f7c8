package io.bellows.cli.policies;

import io.bellows.cli.console.Console;
import io.bellows.core.BadInput;
import io.bellows.policy.Policy;
import io.bellows.policy.read.PolicyReader;
import io.bellows.policy.read.Reading;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** Reading a policy file, for every command that takes one. */
public final class PolicyOptions {
    @Option(
            names = "--var",
            paramLabel = "NAME=VALUE",
            description = "Fill a placeholder or a CloudFormation parameter in the policy.")
    private Map<String, String> variables = new LinkedHashMap<>();

    public Reading read(Console console, String file) throws IOException {
        try (InputStream in = console.open(file)) {
            return PolicyReader.read(file, in.readNBytes(PolicyReader.LARGEST_BYTES + 1), variables);
        }
    }

    public Policy policy(Console console, String file) throws IOException {
        return valid(read(console, file));
    }

    public static Policy valid(Reading reading) {
        return reading.policy().orElseThrow(() -> new BadInput("the policy has errors:\n" + reading.errors()));
    }
}
