package io.bellows.cli.clusters;

import io.bellows.cli.console.Console;
import io.bellows.cli.console.Table;
import io.bellows.cli.sites.ClusterCommand;
import io.bellows.core.json.Json;
import io.bellows.core.operator.Doctor;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "doctor",
        description = "Check all that scaling a cluster depends on, and say how to fix it. Changes nothing.",
        footer = "  bellows doctor dataproc:acme/us-central1/etl")
public final class DoctorCommand extends ClusterCommand {
    @Override
    protected int runOnCluster(Console console) {
        List<Doctor.Check> checks = Doctor.examine(deployment(console), cluster());
        boolean healthy = checks.stream().noneMatch(check -> check.status() == Doctor.Status.ERROR);
        Table table = new Table("Check", "Result", "Finding");
        for (Doctor.Check check : checks) {
            table.row(check.name(), check.status().code(), check.message());
            if (check.fix() != null) {
                table.row("", "", "Fix: " + check.fix() + ".");
            }
        }
        show(console, Json.object().put("healthy", healthy).putPOJO("checks", checks), table.toString());
        return healthy ? 0 : Console.FAILURE;
    }
}
