package io.bellows.engine.sizing;

import io.bellows.engine.Memory;
import io.bellows.engine.memory.Experience;
import io.bellows.engine.pools.NodeSizes;
import io.bellows.engine.pools.Orders;
import io.bellows.engine.pools.Situation;
import io.bellows.engine.protection.Guards;
import io.bellows.engine.work.Work;
import io.bellows.policy.Demand;
import io.bellows.policy.Policy;
import io.bellows.policy.Rule;
import java.util.List;
import java.util.stream.Stream;

/**
 * Asks everything in a policy that has an opinion on the size.
 *
 * @param learnt the experience after this look
 */
public record Proposers(List<Proposal> proposals, Experience learnt) {
    /** The opinions on the managed pools together, whose present total is {@code size}. */
    public static Proposers ofCluster(Situation situation, Memory memory, int size) {
        Policy policy = situation.policy();
        Orders orders = Orders.of(situation, memory);
        Proposers asked = new Proposers(ofRules(orders, policy.rules(), size), memory.experience());
        if (!policy.sizesByLoad()) {
            return asked;
        }
        NodeSizes sizes = new NodeSizes(orders, memory.experience());
        Capacity capacity = new Capacity(orders, sizes);
        Work work = new Work(situation, memory, capacity.node());
        if (work.runsContainers() || policy.algorithm() != null) {
            asked = new Proposers(asked.proposals, sizes.learnt());
        }
        Demand demand = policy.demand();
        if (demand != null && work.runsQueries()) {
            asked = asked.plus(new QueryProposer(situation, demand, work).propose(size, asked.learnt));
        }
        if (demand != null && work.runsContainers()) {
            asked = asked.plus(DemandProposer.propose(
                    demand, work, capacity, new Guards(situation, memory).dataAtRisk(), size, asked.learnt));
        }
        if (policy.algorithm() != null) {
            asked = asked.plus(of(
                    new DataprocProposer(policy.algorithm(), orders, capacity).propose(memory, work, size),
                    asked.learnt));
        }
        return asked;
    }

    /** The opinions of the rules whose conditions hold, on pools whose present total is {@code size}. */
    public static List<Proposal> ofRules(Orders orders, List<Rule> rules, int size) {
        return rules.stream()
                .flatMap(rule -> new RuleProposer(rule, orders).propose(size).stream())
                .toList();
    }

    static Proposers of(Proposal proposal, Experience learnt) {
        return new Proposers(List.of(proposal), learnt);
    }

    private Proposers plus(Proposers next) {
        return new Proposers(
                Stream.concat(proposals.stream(), next.proposals.stream()).toList(), next.learnt);
    }
}
