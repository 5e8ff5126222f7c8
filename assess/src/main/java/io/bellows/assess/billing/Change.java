package io.bellows.assess.billing;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.linear.SingularMatrixException;
import org.apache.commons.math3.stat.regression.OLSMultipleLinearRegression;

/** What differs under Bellows for equal work, with its 95% range. */
public record Change(double estimate, double low, double high) {
    private static final int FEWEST_A_SIDE = 3;

    /** Work that varies by less than this share is taken to be the same in every run. */
    private static final double SAME_WORK = 1e-3;

    /**
     * Fits the figure to who scaled a run and to the logarithm of its work. Where all the larger runs are on one side, the two cannot
     * be told apart well, and the range is wide. Nothing if there are too few runs, or they cannot be told apart at all.
     */
    static Optional<Change> of(List<Run> runs, ToDoubleFunction<Run> figure) {
        if (Stream.of(true, false)
                .anyMatch(side ->
                        runs.stream().filter(run -> run.byBellows() == side).count() < FEWEST_A_SIDE)) {
            return Optional.empty();
        }
        ToDoubleFunction<Run> work = run -> Math.log(run.work());
        DoubleSummaryStatistics all = runs.stream().mapToDouble(work).summaryStatistics();
        int terms = all.getMax() - all.getMin() < SAME_WORK ? 1 : 2;
        OLSMultipleLinearRegression fit = new OLSMultipleLinearRegression(SAME_WORK / 10);
        fit.newSampleData(
                runs.stream().mapToDouble(figure).toArray(),
                runs.stream()
                        .map(run -> Arrays.copyOf(
                                new double[] {run.byBellows() ? 1 : 0, work.applyAsDouble(run) - all.getAverage()},
                                terms))
                        .toArray(double[][]::new));
        try {
            double estimate = fit.estimateRegressionParameters()[1];
            double margin = 1e-9
                    + new TDistribution(runs.size() - terms - 1).inverseCumulativeProbability(0.975)
                            * fit.estimateRegressionParametersStandardErrors()[1];
            return Optional.of(new Change(estimate, estimate - margin, estimate + margin));
        } catch (SingularMatrixException alike) {
            return Optional.empty();
        }
    }

    /** A change of a logarithm, as a share. */
    Change asShare() {
        return new Change(Math.expm1(estimate), Math.expm1(Math.min(low, 10)), Math.expm1(Math.min(high, 10)));
    }
}
