package io.bellows.aws;

import io.bellows.core.events.WarmUp;
import io.bellows.core.settings.Settings;
import java.util.Map;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.emr.EmrClient;

/** Loads what a first pass would, so that a SnapStart snapshot holds it. It sends nothing, and uses no real credentials. */
final class Priming implements ExecutionInterceptor {
    private boolean signed;

    /** True if a request was built and signed, and then stopped. */
    static boolean run() {
        WarmUp.rehearse();
        Priming stop = new Priming();
        try (EmrClient emr = new Aws(new Settings(Map.of(Aws.ENDPOINT, "http://127.0.0.1")), 1, stop).emr.getValue()) {
            emr.describeCluster(request -> request.clusterId("j-0"));
        } catch (SdkClientException stopped) {
            return stop.signed;
        }
        return false;
    }

    @Override
    public void beforeTransmission(Context.BeforeTransmission context, ExecutionAttributes attributes) {
        signed = true;
        throw SdkClientException.create("only a rehearsal");
    }
}
