package io.bellows.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bellows.core.json.Json;
import io.bellows.engine.Cloud;
import io.bellows.sandbox.WatchedSandbox;
import io.bellows.testing.FunctionHost;
import io.bellows.testing.InvokerHost;
import io.bellows.testing.LambdaHost;
import io.bellows.testing.Rig;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Process start to first resize, and then warm passes, against a bare handler that makes the same SDK calls with no
 * logic.
 */
final class ColdStart {
    private static final int ROUNDS = 15;
    private static final int WARM_PASSES = 30;

    private record Run(double coldMillis, double warmMillis, int residentMb, List<String> calls) {}

    private ColdStart() {}

    static JsonNode run() throws Exception {
        ObjectNode result = Json.object();
        for (Cloud cloud : Cloud.values()) {
            List<Run> real = new ArrayList<>();
            List<Run> bare = new ArrayList<>();
            for (int round = -1; round < ROUNDS; round++) {
                Run ofReal = measure(
                        cloud, cloud == Cloud.EMR ? "io.bellows.aws.ScalingHandler" : "io.bellows.gcp.PubSubFunction");
                Run ofBare = measure(
                        cloud, cloud == Cloud.EMR ? "io.bellows.aws.BareLambda" : "io.bellows.gcp.BareFunction");
                assertThat(ofBare.calls()).as("the bare handler's calls").isEqualTo(ofReal.calls());
                // The first round warms the disk cache and the sandbox.
                if (round >= 0) {
                    real.add(ofReal);
                    bare.add(ofBare);
                }
            }
            String name = cloud == Cloud.EMR ? "aws" : "gcp";
            result.put(name + "Ratio", ratio(real, bare, Run::coldMillis))
                    .put(name + "WarmRatio", ratio(real, bare, Run::warmMillis))
                    .put(name + "ColdMillis", Math.round(median(real, Run::coldMillis)))
                    .put(name + "WarmMillis", Math.round(median(real, Run::warmMillis)))
                    .put(
                            name + "ResidentMb",
                            real.stream().mapToInt(Run::residentMb).max().orElseThrow())
                    .put(
                            name + "JarMb",
                            Bench.round(
                                    Files.size(Path.of(cloud == Cloud.EMR ? LambdaHost.JAR : InvokerHost.JAR)) / 1e6));
        }
        return result;
    }

    /** Divides within each round before taking the median, because a machine's speed drifts from round to round. */
    private static double ratio(List<Run> real, List<Run> bare, Function<Run, Double> figure) {
        List<Double> ratios = IntStream.range(0, ROUNDS)
                .mapToObj(round -> figure.apply(real.get(round)) / figure.apply(bare.get(round)))
                .toList();
        return Bench.round(Bench.percentile(ratios, 0.5));
    }

    private static double median(List<Run> runs, Function<Run, Double> figure) {
        return Bench.percentile(runs.stream().map(figure).toList(), 0.5);
    }

    private static Run measure(Cloud cloud, String handler) throws Exception {
        try (Rig rig = new Rig(cloud, Instant.now())) {
            List<String> alarms = IntStream.rangeClosed(0, WARM_PASSES)
                    .mapToObj(index -> rig.alarmFor(
                            rig.cluster("j-" + index, 2, 99).model().id()))
                    .toList();
            AtomicLong resizedAt = new AtomicLong();
            rig.sandbox.throttle(action -> {
                resizedAt.compareAndSet(0, action.matches(".*(:Modify.*|\\.update)") ? System.nanoTime() : 0);
                return false;
            });
            String classPath = (cloud == Cloud.EMR ? LambdaHost.JAR : InvokerHost.JAR) + File.pathSeparator
                    + "tests/target/test-classes";
            long start = System.nanoTime();
            try (FunctionHost host = cloud == Cloud.EMR
                    ? new LambdaHost(rig.settings, classPath, handler)
                    : new InvokerHost(rig.settings, "2.0.2", classPath, handler)) {
                host.invoke(alarms.get(0));
                List<String> calls = rig.sandbox.takeCalls().stream()
                        .map(WatchedSandbox.Received::action)
                        .toList();
                List<Double> warm = new ArrayList<>();
                for (String alarm : alarms.subList(1, alarms.size())) {
                    long sent = System.nanoTime();
                    host.invoke(alarm);
                    warm.add((System.nanoTime() - sent) / 1e6);
                }
                assertThat(rig.resizes()).as(host.jvm().output()).hasSize(WARM_PASSES);
                return new Run(
                        (resizedAt.get() - start) / 1e6,
                        Bench.percentile(warm, 0.5),
                        host.jvm().peakResidentMb(),
                        calls);
            }
        }
    }
}
