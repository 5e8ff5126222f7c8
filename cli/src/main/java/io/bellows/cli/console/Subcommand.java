package io.bellows.cli.console;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** What every command shares. picocli sets the annotated fields before it calls one. */
public abstract class Subcommand implements Callable<Integer> {
    @ParentCommand
    private @Nullable Supplier<Console> parent;

    @Option(names = "--json", description = "Print the result as JSON.")
    protected boolean json;

    /** Prints the result in the form that was asked for. */
    protected final void show(Console console, Object asJson, String inWords) {
        if (json) {
            console.printJson(asJson);
        } else {
            console.print(inWords);
        }
    }

    protected abstract int run(Console console) throws IOException, InterruptedException;

    @Override
    public final Integer call() throws IOException, InterruptedException {
        return run(requireNonNull(parent).get());
    }
}
