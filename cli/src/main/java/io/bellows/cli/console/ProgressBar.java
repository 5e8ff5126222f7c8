package io.bellows.cli.console;

import io.bellows.policy.Text;
import picocli.CommandLine;

/** Redraws one line on a terminal, and writes a line for each step anywhere else. */
public final class ProgressBar {
    private static final int WIDTH = 20;

    private final Console console;
    private final int steps;
    private final boolean terminal;
    private int done;

    public ProgressBar(Console console, int steps) {
        this.console = console;
        this.steps = steps;
        terminal = CommandLine.Help.Ansi.AUTO.enabled();
    }

    public synchronized void next(String doing) {
        int filled = WIDTH * done++ / steps;
        String line = "[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + Text.oneLine(doing);
        console.err().append(terminal ? "\r\033[K" + line : line + "\n").flush();
    }

    public void finish() {
        console.err().append(terminal ? "\r\033[K" : "").flush();
    }
}
