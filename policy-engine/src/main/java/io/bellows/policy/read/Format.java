package io.bellows.policy.read;

import io.bellows.policy.Policy;
import java.util.List;
import java.util.function.Predicate;

/**
 * One way of writing a policy.
 *
 * @param recognises whether a node is, or was meant to be, a policy in this format
 */
record Format(String name, Outline outline, Predicate<Node> recognises, Reader reader) {
    /** Reads the policies found in one document as one policy. The result means nothing after an error. */
    interface Reader {
        Policy read(List<Node> found, Placeholders placeholders, Findings findings);
    }
}
