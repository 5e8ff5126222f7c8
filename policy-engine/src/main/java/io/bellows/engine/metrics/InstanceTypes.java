package io.bellows.engine.metrics;

import io.bellows.engine.Pool;
import io.bellows.engine.readings.Resources;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Estimates what a machine offers to YARN from the name of its type. What YARN reports corrects the estimate. */
public final class InstanceTypes {
    private static final double GIB = 1024;
    private static final Pattern EC2 = Pattern.compile("([a-z])[\\w-]*\\.(?:metal-)?(\\d{0,3})(x?)l(?:arge)?");
    private static final Pattern COMPUTE_ENGINE = Pattern.compile("(\\w+)-([a-z]+)-(\\d{1,4})(?:-lssd)?");
    private static final Pattern ACCELERATED = Pattern.compile("(?:p|gr?|inf|trn|dl|f|vt)\\d[\\w-]*\\..+");
    private static final Pattern CUSTOM = Pattern.compile("(?:\\w+-)?custom-(\\d{1,4})-(\\d{1,8})(?:-ext)?");

    /** Dataproc gives YARN this share of a machine's memory. */
    private static final double DATAPROC_SHARE = 0.8;

    private InstanceTypes() {}

    /** One machine, with a vcore for each vCPU. */
    public static Optional<Resources> machine(String type) {
        Matcher ec2 = EC2.matcher(type);
        if (ec2.matches()) {
            // A large has 2 vCPUs, an xlarge 4, and an 8xlarge eight times that.
            int multiple = ec2.group(2).isEmpty() ? 1 : Integer.parseInt(ec2.group(2));
            int vcpus = ec2.group(3).isEmpty() ? 2 : 4 * multiple;
            double memory = vcpus * gibAVcpu(ec2.group(1));
            // EMR keeps a quarter for itself, but at least 2 GiB and at most 8.
            return sized(GIB * (memory - Math.max(2, Math.min(8, memory / 4))), vcpus);
        }
        Matcher custom = CUSTOM.matcher(type);
        if (custom.matches()) {
            return sized(DATAPROC_SHARE * Integer.parseInt(custom.group(2)), Integer.parseInt(custom.group(1)));
        }
        Matcher google = COMPUTE_ENGINE.matcher(type);
        if (google.matches()) {
            int vcpus = Integer.parseInt(google.group(3));
            return sized(DATAPROC_SHARE * GIB * vcpus * gibAVcpu(google.group(2)), vcpus);
        }
        return Optional.empty();
    }

    /** By an EC2 family's first letter, or a Compute Engine class. */
    private static double gibAVcpu(String family) {
        return switch (family) {
            case "highcpu" -> 1;
            case "a", "c" -> 2;
            case "d", "i", "p", "r", "z", "highmem" -> 8;
            case "megamem" -> 14;
            case "x" -> 16;
            case "ultramem" -> 24;
            default -> 4;
        };
    }

    private static Optional<Resources> sized(double memoryMb, int vcpus) {
        return memoryMb > 0 && vcpus > 0 ? Optional.of(new Resources(memoryMb, vcpus)) : Optional.empty();
    }

    /** The least that one unit of a pool offers, whichever of its types the cloud supplies. */
    public static Optional<Resources> unitOf(Pool pool) {
        List<Resources> machines = pool.instanceTypes().stream()
                .flatMap(type -> machine(type).stream())
                .toList();
        if (machines.isEmpty()) {
            return Optional.empty();
        }
        DoubleSummaryStatistics sizes =
                machines.stream().mapToDouble(Resources::vcores).summaryStatistics();
        double stated = pool.largestInstance() > 1 ? sizes.getMax() / pool.largestInstance() : sizes.getMin();
        double vcpus = pool.vcpus() == null ? stated : pool.vcpus();
        return machines.stream()
                .map(machine -> machine.times(vcpus / machine.vcores()))
                .min(Comparator.comparingDouble(Resources::memoryMb));
    }

    /** Whether any of the pool's EC2 types has GPUs or other accelerators. Dataproc has one pool of each role, so there it never matters. */
    public static boolean hasAccelerators(Pool pool) {
        return pool.instanceTypes().stream().anyMatch(ACCELERATED.asMatchPredicate());
    }
}
