package io.bellows.policy;

/** A service on the cluster that knows more of its work than the cloud's monitoring does. They are read in this order. */
public enum Source implements Coded {
    YARN("YARN"),
    SPARK("Spark"),
    TRINO("Trino");

    /** What a policy says about reading one. */
    public enum Use {
        /** It is read wherever it is installed and answers. */
        IF_IT_ANSWERS,
        DEMANDED,
        OFF
    }

    /** As a sentence would call it. */
    public final String title;

    Source(String title) {
        this.title = title;
    }
}
