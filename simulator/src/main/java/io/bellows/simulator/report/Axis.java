package io.bellows.simulator.report;

import io.bellows.policy.Text;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** A chart's axis, which maps 0 to {@code most} onto a range of pixels. */
public record Axis(double from, double to, double most) {
    public record Tick(String at, String label) {}

    public Axis upTo(double value) {
        return new Axis(from, to, value);
    }

    public Axis rounded(double value) {
        return upTo(Math.ceil(Math.max(value, 1e-3) / step(value)) * step(value));
    }

    public String at(double value) {
        return Text.number(Math.round(10 * (from + (to - from) * Math.min(value, most) / most)) / 10.0);
    }

    public List<Tick> ticks(double step, String unit) {
        return DoubleStream.iterate(0, value -> value <= most * 1.0001, value -> value + step)
                .mapToObj(value -> new Tick(
                        at(value), (step < 1 ? Text.number(value) : String.format(Locale.ROOT, "%,.0f", value)) + unit))
                .toList();
    }

    /** 1, 2 or 5 times a power of ten, giving at most five intervals. */
    public static double step(double range) {
        double power = Math.pow(10, Math.floor(Math.log10(Math.max(range, 0.05) / 5)));
        return DoubleStream.of(1, 2, 5, 10)
                .map(factor -> factor * power)
                .filter(step -> step * 5 >= range)
                .findFirst()
                .orElse(10 * power);
    }
}
