package io.bellows.aws;

import static java.util.Objects.requireNonNullElse;

import io.bellows.core.Fault;
import io.bellows.core.cloud.Clusters;
import io.bellows.core.cloud.Description;
import io.bellows.engine.Pool;
import io.bellows.policy.Market;
import io.bellows.policy.Role;
import io.bellows.policy.Text;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.emr.model.InstanceFleet;
import software.amazon.awssdk.services.emr.model.InstanceFleetModifyConfig;
import software.amazon.awssdk.services.emr.model.InstanceFleetResizingSpecifications;
import software.amazon.awssdk.services.emr.model.InstanceTypeSpecification;
import software.amazon.awssdk.services.emr.model.OnDemandResizingSpecification;
import software.amazon.awssdk.services.emr.model.SpotResizingSpecification;

/** Reads and resizes instance fleets. Each market of a fleet is a pool, sized in weighted units. */
record InstanceFleets(Aws aws) {
    /** A listing is good for a resize that follows within this time. */
    private static final Duration FRESH = Duration.ofSeconds(10);

    private record Listed(String cluster, List<InstanceFleet> fleets, long nanos) {}

    /** The fleets that this thread read last, which is in the pass that may go on to resize them. */
    private static final ThreadLocal<Optional<Listed>> LAST_READ = ThreadLocal.withInitial(Optional::empty);

    static String poolId(String fleetId, Market market) {
        return fleetId + "/" + market.code();
    }

    private List<InstanceFleet> list(String clusterId) {
        return Aws.some(
                "elasticmapreduce:ListInstanceFleets",
                () -> aws.emr
                        .getValue()
                        .listInstanceFleetsPaginator(request -> request.clusterId(clusterId))
                        .instanceFleets());
    }

    private static int target(InstanceFleet fleet, Market market) {
        return requireNonNullElse(
                market == Market.SPOT ? fleet.targetSpotCapacity() : fleet.targetOnDemandCapacity(), 0);
    }

    void read(EmrPools pools) {
        List<InstanceFleet> fleets = list(pools.found.id());
        LAST_READ.set(Optional.of(new Listed(pools.found.id(), fleets, System.nanoTime())));
        fleets.forEach(fleet -> read(fleet, pools));
    }

    /** The quota for listing fleets is EMR's smallest, so a pass uses its own listing again if it can. */
    private List<InstanceFleet> current(String clusterId) {
        return LAST_READ
                .get()
                .filter(last -> last.cluster().equals(clusterId) && System.nanoTime() - last.nanos() < FRESH.toNanos())
                .map(Listed::fleets)
                .orElseGet(() -> list(clusterId));
    }

    private static void read(InstanceFleet fleet, EmrPools pools) {
        List<EmrPools.Shape> shapes = fleet.instanceTypeSpecifications().stream()
                .map(InstanceFleets::shape)
                .toList();
        int onDemand = target(fleet, Market.ON_DEMAND);
        int units = onDemand + target(fleet, Market.SPOT);
        int heaviest = shapes.stream().mapToInt(EmrPools.Shape::weight).max().orElse(1);
        int lightest = shapes.stream().mapToInt(EmrPools.Shape::weight).min().orElse(1);
        // HDFS needs this many units even if every node is the heaviest. On-demand units are counted first.
        int floor = Math.min(units, pools.replication(units / lightest, shapes) * heaviest);
        int onDemandFloor = Math.min(floor, onDemand);
        Role role = EmrPools.role(String.valueOf(fleet.instanceFleetTypeAsString()));
        String state = fleet.status() == null ? null : fleet.status().stateAsString();
        for (Market market : markets(fleet)) {
            Integer running =
                    market == Market.SPOT ? fleet.provisionedSpotCapacity() : fleet.provisionedOnDemandCapacity();
            Pool sizes = Pool.of(
                    poolId(fleet.id(), market), role, market, target(fleet, market), requireNonNullElse(running, 0));
            int ownFloor = market == Market.SPOT ? floor - onDemandFloor : onDemandFloor;
            pools.add(sizes.withName(fleet.name()), state, ownFloor, shapes, Pool.Trait.UNTIMED_DRAIN);
        }
    }

    private static EmrPools.Shape shape(InstanceTypeSpecification type) {
        Double percentage = type.bidPriceAsPercentageOfOnDemandPrice();
        return new EmrPools.Shape(
                String.valueOf(type.instanceType()),
                Math.max(1, requireNonNullElse(type.weightedCapacity(), 1)),
                type.bidPrice() != null || percentage == null ? type.bidPrice() : Text.number(percentage) + "%",
                type.ebsBlockDevices(),
                type.configurations());
    }

    /** Where a policy does not choose, a fleet grows in the market that it was built for. */
    private static List<Market> markets(InstanceFleet fleet) {
        boolean spotLaunch = fleet.launchSpecifications() != null
                && fleet.launchSpecifications().spotSpecification() != null;
        return target(fleet, Market.ON_DEMAND) == 0 && (spotLaunch || target(fleet, Market.SPOT) > 0)
                ? List.of(Market.SPOT, Market.ON_DEMAND)
                : List.of(Market.ON_DEMAND, Market.SPOT);
    }

    /** The call must repeat the other market's target and the allocation strategies as they are now. */
    void resize(Description cluster, Clusters.Order order) {
        boolean partly = false;
        for (InstanceFleet fleet : current(cluster.id())) {
            if (Arrays.stream(Market.values())
                    .noneMatch(market -> order.targets().containsKey(poolId(fleet.id(), market)))) {
                continue;
            }
            ToIntFunction<Market> wanted =
                    market -> order.targets().getOrDefault(poolId(fleet.id(), market), target(fleet, market));
            // EMR refuses a request with only one of the targets, even where the other is zero.
            InstanceFleetModifyConfig change = InstanceFleetModifyConfig.builder()
                    .instanceFleetId(fleet.id())
                    .targetOnDemandCapacity(wanted.applyAsInt(Market.ON_DEMAND))
                    .targetSpotCapacity(wanted.applyAsInt(Market.SPOT))
                    .resizeSpecifications(
                            deadlines(fleet, order, market -> wanted.applyAsInt(market) > target(fleet, market)))
                    .build();
            try {
                aws.onEmr(
                        "ModifyInstanceFleet",
                        emr -> emr.modifyInstanceFleet(request -> request.clusterId(cluster.id())
                                .instanceFleet(change)
                                .overrideConfiguration(aws.onlyRetriedIfThrottled())));
            } catch (Fault fault) {
                throw partly
                        ? new Fault(Fault.Cause.UNAVAILABLE, "only part of the resize was sent: " + fault.getMessage())
                        : fault;
            }
            partly = true;
        }
    }

    /** A fleet's resizes run in sequence, so an order that cannot be met must time out before the next can begin. */
    private static @Nullable InstanceFleetResizingSpecifications deadlines(
            InstanceFleet fleet, Clusters.Order order, Predicate<Market> grows) {
        if (order.orderTimeout() == null || Arrays.stream(Market.values()).noneMatch(grows)) {
            return null;
        }
        Integer minutes = (int) order.orderTimeout().toMinutes();
        InstanceFleetResizingSpecifications present = requireNonNullElse(
                fleet.resizeSpecifications(),
                InstanceFleetResizingSpecifications.builder().build());
        InstanceFleetResizingSpecifications.Builder next = InstanceFleetResizingSpecifications.builder();
        if (grows.test(Market.SPOT) || present.spotResizeSpecification() != null) {
            SpotResizingSpecification spot = requireNonNullElse(
                    present.spotResizeSpecification(),
                    SpotResizingSpecification.builder().build());
            next.spotResizeSpecification(spot.copy(copy -> copy.allocationStrategy(
                            asSent(spot.allocationStrategyAsString()))
                    .timeoutDurationMinutes(grows.test(Market.SPOT) ? minutes : spot.timeoutDurationMinutes())));
        }
        if (grows.test(Market.ON_DEMAND) || present.onDemandResizeSpecification() != null) {
            OnDemandResizingSpecification onDemand = requireNonNullElse(
                    present.onDemandResizeSpecification(),
                    OnDemandResizingSpecification.builder().build());
            next.onDemandResizeSpecification(
                    onDemand.copy(copy -> copy.allocationStrategy(asSent(onDemand.allocationStrategyAsString()))
                            .timeoutDurationMinutes(
                                    grows.test(Market.ON_DEMAND) ? minutes : onDemand.timeoutDurationMinutes())));
        }
        return next.build();
    }

    /** EMR takes {@code lowest-price}, but may describe it as {@code LOWEST_PRICE}. */
    private static @Nullable String asSent(@Nullable String strategy) {
        return strategy == null ? null : strategy.toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
