package io.bellows.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Hadoop's own daemons, each in a process of its own, with Spark's shuffle service and a proxy on EMR's port. */
final class YarnWithSpark {
    static final int NODES = 4;
    static final int NODE_MB = 1024;
    static final String URL = "http://127.0.0.1:8088";
    private static final String HADOOP = Services.INSTALLED + "/hadoop/*";
    private static final String SPARK = Services.INSTALLED + "/spark/*";
    private static final String SHUFFLE_JARS =
            ".*\\.(spark-(network|common-utils|unsafe).*|guava|netty|metrics-core|jackson-(core|databind|annotations)"
                    + "|leveldbjni|rocksdbjni|commons-(lang3|crypto)|RoaringBitmap|shims)-(?!asl).*";
    private static final List<String> OPENS = Stream.of(
                    "java.lang",
                    "java.lang.invoke",
                    "java.lang.reflect",
                    "java.io",
                    "java.net",
                    "java.nio",
                    "java.util",
                    "java.util.concurrent",
                    "sun.nio.ch")
            .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED")
            .toList();
    private static final String EVERY_DAEMON = """
        yarn.resourcemanager.hostname=master
        yarn.resourcemanager.connect.retry-interval.ms=1000
        yarn.application.classpath=$HADOOP_CONF_DIR
        yarn.web-proxy.address=master:20888
        yarn.scheduler.minimum-allocation-mb=256
        yarn.scheduler.capacity.root.queues=default
        yarn.scheduler.capacity.root.default.capacity=100
        yarn.scheduler.capacity.maximum-am-resource-percent=1
        yarn.scheduler.capacity.node-locality-delay=0
        """;
    private static final String NODE_MANAGER = """
        yarn.nodemanager.hostname=worker-%1$d
        yarn.nodemanager.address=worker-%1$d:8041
        yarn.nodemanager.local-dirs=%2$s/local
        yarn.nodemanager.log-dirs=%2$s/containers
        yarn.nodemanager.resource.memory-mb=1024
        yarn.nodemanager.resource.cpu-vcores=2
        yarn.nodemanager.vmem-check-enabled=false
        yarn.nodemanager.pmem-check-enabled=false
        yarn.nodemanager.container-monitor.enabled=false
        yarn.nodemanager.disk-health-checker.enable=false
        yarn.nodemanager.aux-services=spark_shuffle
        yarn.nodemanager.aux-services.spark_shuffle.class=org.apache.spark.network.yarn.YarnShuffleService
        yarn.nodemanager.env-whitelist=JAVA_HOME,PATH,HADOOP_CONF_DIR,JAVA_TOOL_OPTIONS,SPARK_LOCAL_IP,SPARK_LOCAL_HOSTNAME
        spark.shuffle.service.port=734%1$d
        """;

    /** Each container fills a node. With two executors and the driver, one node is never used. */
    private static final String APPLICATION = """
        spark.yarn.jars=local:%1$s
        spark.yarn.stagingDir=file:%2$s/staging
        spark.eventLog.enabled=true
        spark.eventLog.dir=file:%2$s/events
        spark.yarn.populateHadoopClasspath=true
        spark.yarn.maxAppAttempts=1
        spark.yarn.submit.waitAppCompletion=false
        spark.executorEnv.SPARK_LOCAL_IP={{NM_HOST}}
        spark.executorEnv.SPARK_LOCAL_HOSTNAME={{NM_HOST}}
        spark.shuffle.service.enabled=true
        spark.shuffle.readHostLocalDisk=false
        spark.shuffle.io.retryWait=1s
        spark.locality.wait=0
        spark.dynamicAllocation.enabled=true
        spark.dynamicAllocation.initialExecutors=2
        spark.dynamicAllocation.maxExecutors=2
        spark.dynamicAllocation.executorIdleTimeout=15s
        spark.scheduler.minRegisteredResourcesRatio=1
        spark.executor.cores=2
        spark.executor.memory=512m
        spark.executor.memoryOverhead=512m
        spark.driver.memory=512m
        spark.driver.memoryOverhead=512m
        spark.sql.autoBroadcastJoinThreshold=-1
        spark.sql.shuffle.partitions=4
        """;

    private final Services services;
    private final Path hosts;
    private final Path job;

    YarnWithSpark(Services services) throws Exception {
        this.services = services;
        hosts = services.write(
                "hosts",
                "127.0.0.1 master localhost " + Files.readString(Path.of("/proc/sys/kernel/hostname"))
                        + IntStream.rangeClosed(1, NODES)
                                .mapToObj(node -> "127.0.0." + (node + 1) + " worker-" + node + "\n")
                                .collect(joining()));
        Files.createDirectories(services.root.resolve("events"));
        start("manager", 0, "", HADOOP, List.of("org.apache.hadoop.yarn.server.resourcemanager.ResourceManager"));
        start("proxy", 0, "", HADOOP, List.of("org.apache.hadoop.yarn.server.webproxy.WebAppProxyServer"));
        job = services.jarOf("GatedJoin", SPARK);
    }

    /** Starts whichever NodeManagers are not running. */
    void fill() throws Exception {
        String shuffle;
        try (Stream<Path> jars = Files.list(Services.INSTALLED.resolve("spark"))) {
            shuffle = jars.map(Path::toString)
                    .filter(jar -> jar.matches(SHUFFLE_JARS))
                    .collect(joining(":"));
        }
        for (int node = 1; node <= NODES; node++) {
            String name = "worker-" + node;
            if (!services.runs(name)) {
                start(
                        name,
                        node,
                        NODE_MANAGER.formatted(node, services.root.resolve(name)),
                        HADOOP + ":" + shuffle,
                        List.of("org.apache.hadoop.yarn.server.nodemanager.NodeManager"));
            }
        }
        services.await(
                "YARN has " + NODES + " idle nodes",
                () -> containers().size() == NODES
                        && containers().values().stream().allMatch(count -> count == 0));
    }

    /** The containers of each running node, by its host name. */
    Map<String, Integer> containers() throws InterruptedException {
        return Services.get(URL + "/ws/v1/cluster/nodes?states=RUNNING")
                .at("/nodes/node")
                .valueStream()
                .collect(Collectors.toMap(
                        node -> node.path("nodeHostName").asText(),
                        node -> node.path("numContainers").asInt()));
    }

    /** Returns the application's id. */
    String submit(String kind, Path gate) throws Exception {
        Path properties = services.write("client/spark.properties", APPLICATION.formatted(SPARK, services.root));
        start(
                "client",
                0,
                "",
                SPARK,
                List.of(
                        "org.apache.spark.deploy.SparkSubmit",
                        "--master",
                        "yarn",
                        "--deploy-mode",
                        "cluster",
                        "--properties-file",
                        properties.toString(),
                        "--class",
                        "io.bellows.bench.workloads.GatedJoin",
                        "local:" + job,
                        kind,
                        gate.toString()));
        services.finish("client");
        return Services.get(URL + "/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING")
                .at("/apps/app/0/id")
                .asText();
    }

    private void start(String name, int node, String settings, String classPath, List<String> command)
            throws IOException {
        String xml = (EVERY_DAEMON + settings)
                .lines()
                .map(line -> line.split("=", 2))
                .map(pair -> "<property><name>" + pair[0] + "</name><value>" + pair[1] + "</value></property>")
                .collect(joining("\n", "<configuration>", "</configuration>"));
        services.write(
                name + "/conf/log4j.properties",
                "log4j.rootLogger=WARN,out\nlog4j.appender.out=org.apache.log4j.ConsoleAppender\nlog4j.appender.out.layout=org.apache.log4j.SimpleLayout");
        String folder =
                services.write(name + "/conf/yarn-site.xml", xml).getParent().toString();
        Map<String, String> environment = Map.ofEntries(
                Map.entry(
                        "JAVA_TOOL_OPTIONS",
                        "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.net.preferIPv4Stack=true -Djdk.net.hosts.file="
                                + hosts),
                Map.entry("HADOOP_CONF_DIR", folder),
                Map.entry("SPARK_HOME", folder),
                Map.entry("SPARK_LOCAL_IP", "127.0.0." + (node + 1)),
                Map.entry("SPARK_LOCAL_HOSTNAME", node == 0 ? "master" : name));
        services.start(
                name,
                environment,
                "java",
                Stream.of(OPENS, List.of("-Xmx384m", "-cp", folder + ":" + classPath), command)
                        .flatMap(List::stream)
                        .toList());
    }
}
