package io.bellows.engine.sizing;

import io.bellows.engine.planning.DecisionContext;
import io.bellows.engine.work.DataQuality;
import io.bellows.policy.Policy;
import io.bellows.policy.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Anything in a policy that has an opinion on the size. Of the opinions about the same pools, the largest wins. */
public interface SizeProposer {
    /** Nothing if it has no opinion now. {@code size} is the present total of the pools that it sizes. */
    Optional<Proposal> propose(DecisionContext context, int size);

    /** Those that size the managed pools together. */
    static List<SizeProposer> ofCluster(DecisionContext context) {
        Policy policy = context.policy;
        List<SizeProposer> proposers = new ArrayList<>(ofRules(policy.rules()));
        if (policy.demand() != null && policy.readTrino()) {
            proposers.add(new TrinoProposer(policy.demand()));
        }
        if (policy.demand() != null && DataQuality.runsYarn(context)) {
            proposers.add(new DemandProposer(policy.demand()));
        }
        if (policy.algorithm() != null) {
            proposers.add(new DataprocProposer(policy.algorithm()));
        }
        return proposers;
    }

    static List<SizeProposer> ofRules(List<Rule> rules) {
        return rules.stream().<SizeProposer>map(RuleProposer::new).toList();
    }
}
