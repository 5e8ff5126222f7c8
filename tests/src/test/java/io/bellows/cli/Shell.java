package io.bellows.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.cli.console.Console;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Settings;
import io.bellows.testing.Rig;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Runs the command line in this process, against a rig. */
record Shell(Rig rig) {
    record Run(int exit, String out, String err) {
        JsonNode json() {
            return Json.parse(out);
        }
    }

    Run typing(String input, String line) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Console console = new Console(
                new Settings(rig.settings),
                rig.clock,
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                new PrintWriter(out),
                new PrintWriter(err));
        return new Run(Bellows.run(console, line.split(" ")), out.toString(), err.toString());
    }

    Run run(String line) {
        return typing("", line);
    }
}
