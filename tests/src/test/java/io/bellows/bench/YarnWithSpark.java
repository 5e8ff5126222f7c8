package io.bellows.bench;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Hadoop's own daemons, each in a process of its own, with Spark's shuffle service and a proxy on EMR's port. */
final class YarnWithSpark {
    /** The one core node has a little more, so that an ordinary master fits only there. */
    static final String CORE = "worker-1";

    static final int NODE_MB = 1024;
    static final String URL = "http://127.0.0.1:8088";
    private static final String HADOOP = Services.INSTALLED + "/hadoop/*";
    private static final int SHUFFLE_PORT = 7337;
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
                    "java.util.concurrent.atomic",
                    "sun.nio.ch",
                    "sun.nio.cs",
                    "sun.security.action",
                    "sun.util.calendar")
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
        yarn.nodemanager.resource.memory-mb=%3$d
        yarn.nodemanager.resource.cpu-vcores=2
        yarn.nodemanager.vmem-check-enabled=false
        yarn.nodemanager.pmem-check-enabled=false
        yarn.nodemanager.container-monitor.enabled=false
        yarn.nodemanager.disk-health-checker.enable=false
        yarn.nodemanager.aux-services=spark_shuffle
        yarn.nodemanager.aux-services.spark_shuffle.class=org.apache.spark.network.yarn.YarnShuffleService
        yarn.nodemanager.env-whitelist=JAVA_HOME,PATH,HADOOP_CONF_DIR,JAVA_TOOL_OPTIONS,SPARK_LOCAL_IP,SPARK_LOCAL_HOSTNAME
        """;

    /** Each executor fills a node. Spark's waits are shortened about as much as Bellows' own. */
    private static final String APPLICATION = """
        spark.yarn.jars=local:%1$s
        spark.yarn.stagingDir=file:%2$s/staging
        spark.eventLog.enabled=true
        spark.eventLog.dir=file:%2$s/events
        spark.yarn.populateHadoopClasspath=true
        spark.yarn.maxAppAttempts=1
        spark.submit.deployMode=cluster
        spark.yarn.submit.waitAppCompletion=false
        spark.eventLog.compress=false
        spark.eventLog.rolling.enabled=false
        spark.executorEnv.SPARK_LOCAL_IP={{NM_HOST}}
        spark.executorEnv.SPARK_LOCAL_HOSTNAME={{NM_HOST}}
        spark.shuffle.service.enabled=true
        spark.shuffle.readHostLocalDisk=false
        spark.shuffle.io.retryWait=1s
        spark.locality.wait=0
        spark.dynamicAllocation.enabled=true
        spark.dynamicAllocation.executorIdleTimeout=6s
        spark.executor.cores=2
        spark.executor.memory=512m
        spark.executor.memoryOverhead=512m
        spark.driver.memory=512m
        spark.driver.memoryOverhead=768m
            spark.yarn.am.memory=512m
            spark.yarn.am.memoryOverhead=768m
        spark.sql.autoBroadcastJoinThreshold=-1
        spark.sql.shuffle.partitions=4
        """;

    private final Services services;
    private final Path hosts;
    private final Path job;
    private final String spark;
    private final Map<String, Relay> relays = new ConcurrentHashMap<>();

    /** Starts the masters. {@code version} is the name of an installed Spark. */
    YarnWithSpark(Services services, String version) throws Exception {
        this.services = services;
        spark = Services.INSTALLED + "/" + version + "/*";
        hosts = services.write(
                "hosts",
                "127.0.0.1 master localhost " + Files.readString(Path.of("/proc/sys/kernel/hostname"))
                        + IntStream.rangeClosed(1, 2000)
                                .mapToObj(node -> address(node) + " worker-" + node + "\n")
                                .collect(joining()));
        Files.createDirectories(services.root.resolve("events"));
        start("proxy", 0, "", HADOOP, List.of("org.apache.hadoop.yarn.server.webproxy.WebAppProxyServer"));
        start(
                "manager",
                0,
                "yarn.resourcemanager.nodes.exclude-path=" + services.write("draining", ""),
                HADOOP + ":" + services.jarOf("DrainingManager", HADOOP),
                List.of("io.bellows.bench.workloads.DrainingManager"));
        job = services.jarOf("Applications", spark);
    }

    private static String address(int node) {
        return "127.0." + node / 250 + "." + (node % 250 + 1);
    }

    /** Starts a NodeManager on a loopback address of its own. */
    void boot(String host) throws IOException {
        String shuffle;
        try (Stream<Path> jars = Files.list(Services.INSTALLED.resolve("spark-3"))) {
            shuffle = jars.map(Path::toString)
                    .filter(jar -> jar.matches(SHUFFLE_JARS))
                    .collect(joining(":"));
        }
        int node = Integer.parseInt(host.replace("worker-", ""));
        // The shuffle service listens on every address, so each needs its own port. Executors expect the usual one.
        int port = 10_000 + node;
        services.write(host + "/conf/spark-shuffle-site.xml", xml("spark.shuffle.service.port=" + port));
        if (!relays.containsKey(host)) {
            relays.put(host, new Relay(address(node), SHUFFLE_PORT, port));
        }
        start(
                host,
                node,
                NODE_MANAGER.formatted(node, services.root.resolve(host), host.equals(CORE) ? NODE_MB + 256 : NODE_MB),
                HADOOP + ":" + shuffle,
                List.of("org.apache.hadoop.yarn.server.nodemanager.NodeManager"));
    }

    /** Switches a node off. Its disk goes with it. */
    void terminate(String host) {
        try {
            relays.remove(host).close();
            FileUtils.deleteQuietly(services.root.resolve(host).resolve("local").toFile());
            services.stop(host);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Frees the shuffle port of each node, so that the next cluster can take it. */
    void closeRelays() throws IOException {
        for (Relay relay : relays.values()) {
            relay.close();
        }
    }

    /** Has YARN drain these hosts, and put all others back to work. */
    void drain(Set<String> draining) throws IOException {
        Files.move(
                services.write("draining.next", String.join("\n", draining)),
                services.root.resolve("draining"),
                StandardCopyOption.ATOMIC_MOVE);
    }

    /** The containers of each node that YARN has, by its host name. Nothing while YARN does not answer. */
    Optional<Map<String, Integer>> containers() throws InterruptedException {
        return Optional.of(Services.get(URL + "/ws/v1/cluster/nodes?states=RUNNING,DECOMMISSIONING"))
                .filter(answer -> answer.has("nodes"))
                .map(answer -> answer.at("/nodes/node")
                        .valueStream()
                        .collect(Collectors.toMap(
                                node -> node.path("nodeHostName").asText(),
                                node -> node.path("numContainers").asInt(),
                                Math::max)));
    }

    /** Submits one of the {@code Applications}, and returns its id once YARN has it. */
    String submit(String name, String settings, List<String> arguments) throws Exception {
        String client = "client-" + name;
        Path properties =
                services.write(client + "/spark.properties", APPLICATION.formatted(spark, services.root) + settings);
        List<String> command =
                new ArrayList<>(List.of("org.apache.spark.deploy.SparkSubmit", "--master", "yarn", "--name", name));
        command.addAll(List.of(
                "--properties-file",
                properties.toString(),
                "--class",
                "io.bellows.bench.workloads.Applications",
                "local:" + job));
        command.addAll(arguments);
        start(client, 0, "", spark, command);
        services.await("YARN has the application " + name, () -> idOf(name).isPresent());
        return idOf(name).orElseThrow();
    }

    private static Optional<String> idOf(String name) throws InterruptedException {
        return Services.get(URL + "/ws/v1/cluster/apps?name=" + name)
                .at("/apps/app")
                .valueStream()
                .map(app -> app.path("id").asText())
                .findFirst();
    }

    static JsonNode application(String id) throws InterruptedException {
        return Services.get(URL + "/ws/v1/cluster/apps/" + id).path("app");
    }

    static void kill(String id) throws InterruptedException {
        Services.ask(HttpRequest.newBuilder(URI.create(URL + "/ws/v1/cluster/apps/" + id + "/state"))
                .header("Content-Type", "application/json")
                .PUT(HttpRequest.BodyPublishers.ofString("{\"state\": \"KILLED\"}")));
    }

    private static String xml(String settings) {
        return settings.lines()
                .map(line -> line.split("=", 2))
                .map(pair -> "<property><name>" + pair[0] + "</name><value>" + pair[1] + "</value></property>")
                .collect(joining("\n", "<configuration>", "</configuration>"));
    }

    private void start(String name, int node, String settings, String classPath, List<String> command)
            throws IOException {

        services.write(
                name + "/conf/log4j.properties",
                "log4j.rootLogger=WARN,out\nlog4j.appender.out=org.apache.log4j.ConsoleAppender\nlog4j.appender.out.layout=org.apache.log4j.SimpleLayout");
        String folder = services.write(name + "/conf/yarn-site.xml", xml(EVERY_DAEMON + settings))
                .getParent()
                .toString();
        Map<String, String> environment = Map.ofEntries(
                Map.entry(
                        "JAVA_TOOL_OPTIONS",
                        "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Djava.net.preferIPv4Stack=true -Djdk.net.hosts.file="
                                + hosts),
                Map.entry("HADOOP_CONF_DIR", folder),
                Map.entry("SPARK_HOME", folder),
                Map.entry("SPARK_LOCAL_IP", address(node)),
                Map.entry("SPARK_LOCAL_HOSTNAME", node == 0 ? "master" : name));
        services.start(
                name,
                environment,
                "java",
                Stream.of(OPENS, List.of("-Xmx512m", "-cp", folder + ":" + classPath), command)
                        .flatMap(List::stream)
                        .toList());
    }
}
