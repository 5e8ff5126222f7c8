package io.bellows.aws;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;

/**
 * Fails a call whose reply is shorter than it says, or empty. The SDK would hand on the first as a shorter file, and
 * the second as an answer in which nothing exists.
 */
final class WholeReplies implements ExecutionInterceptor {
    /** More than any reply that Bellows uses. */
    private static final int LARGEST_BYTES = 16 << 20;

    @Override
    public Optional<InputStream> modifyHttpResponseContent(Context.ModifyHttpResponse reply, ExecutionAttributes call) {
        if (!reply.httpResponse().isSuccessful()) {
            return reply.responseBody();
        }
        try (InputStream body = reply.responseBody().orElseGet(InputStream::nullInputStream)) {
            byte[] bytes = body.readNBytes(LARGEST_BYTES);
            long stated = reply.httpResponse()
                    .firstMatchingHeader("Content-Length")
                    .map(Long::parseLong)
                    .orElse(0L);
            // Only EMR's resize calls answer with no body.
            boolean mayBeEmpty =
                    call.getAttribute(SdkExecutionAttribute.OPERATION_NAME).startsWith("Modify");
            if (bytes.length < Math.min(stated, LARGEST_BYTES) || (bytes.length == 0 && !mayBeEmpty)) {
                throw RetryableException.create(bytes.length == 0 ? "the reply was empty" : "the reply was cut short");
            }
            return Optional.of(new ByteArrayInputStream(bytes));
        } catch (IOException broken) {
            throw new UncheckedIOException(broken);
        }
    }
}
