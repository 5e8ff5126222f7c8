package io.bellows.core.sources.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.bellows.engine.Cloud;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SparkSettingsTest {
    private static SparkSettings of(String written) {
        return SparkSettings.of(
                Arrays.stream(written.split(" +"))
                        .map(pair -> pair.split("="))
                        .collect(Collectors.toMap(pair -> "spark." + pair[0], pair -> pair[1])),
                Cloud.DATAPROC);
    }

    @ParameterizedTest
    @CsvSource({
        "executor.memory=1g,1408",
        "executor.memory=10G,11264",
        "executor.memory=8192,9011",
        "executor.memory=2097152kb,2432",
        "executor.memory=1t,1153433",
        "executor.memory=much,1408",
        "executor.memory=4g executor.memoryOverhead=2g,6144",
        "executor.memory=4g yarn.executor.memoryOverhead=1g,5120",
        "executor.memory=4g executor.memoryOverheadFactor=0.5,6144",
        "executor.memory=4g executor.memoryOverheadFactor=half,4505",
        "memory.offHeap.enabled=true memory.offHeap.size=1g,2432",
        "memory.offHeap.enabled=true memory.offHeap.size=1048576,1409",
        "memory.offHeap.size=1g,1408",
        "yarn.isPython=true executor.pyspark.memory=2g,3456",
        "executor.pyspark.memory=2g,1408"
    })
    void anExecutorTakesItsHeapAndItsOverhead(String settings, int memoryMb) {
        assertThat(of(settings).memoryMb()).isEqualTo(memoryMb);
    }

    @ParameterizedTest
    @CsvSource({
        "task.cpus=1,1",
        "executor.cores=4,4",
        "executor.cores=5 task.cpus=2,2",
        "executor.cores=1 task.cpus=2,1"
    })
    void anExecutorRunsAsManyTasksAsItsCoresAllow(String settings, int slots) {
        assertThat(of(settings).slots()).isEqualTo(slots);
    }

    @ParameterizedTest
    @CsvSource({
        "dynamicAllocation.enabled=TRUE,",
        "dynamicAllocation.enabled=true dynamicAllocation.maxExecutors=4 executor.instances=9,4",
        "executor.instances=9,9",
        "dynamicAllocation.maxExecutors=7,2"
    })
    void theMostExecutorsFollowFromHowTheyAreAllocated(String settings, Integer most) {
        assertThat(of(settings).most()).isEqualTo(most);
    }

    @ParameterizedTest
    @CsvSource({
        "dynamicAllocation.minExecutors=0,",
        "dynamicAllocation.minExecutors=1,it has a minimum of executors",
        "dynamicAllocation.executorIdleTimeout=10min,",
        "dynamicAllocation.executorIdleTimeout=660,its executors stay for 11m when they are idle",
        "shuffle.service.enabled=false,'it has no shuffle service, so its executors stay with their output'"
    })
    void dynamicExecutorsAreSteadyOnlyIfTheyWouldNotLeave(String settings, String why) {
        assertThat(of("dynamicAllocation.enabled=true " + settings).steady()).isEqualTo(why);
    }

    @Test
    void executorsThatAreNotDynamicAreSteady() {
        assertThat(of("executor.instances=3").steady()).isEqualTo("its executors are fixed");
    }
}
