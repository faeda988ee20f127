package dev.weir.sqs.queue;

import java.util.concurrent.atomic.AtomicLong;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageRequest;

/**
 * Notices when the SDK tries a receive again. The answer that was lost may have hidden messages.
 */
final class RepeatedReceives implements ExecutionInterceptor {
  private static final ExecutionAttribute<Boolean> TRIED = new ExecutionAttribute<>("WeirTried");

  private final AtomicLong count = new AtomicLong();

  @Override
  public void beforeTransmission(
      Context.BeforeTransmission context, ExecutionAttributes attributes) {
    if (context.request() instanceof ReceiveMessageRequest
        && attributes.getAttribute(TRIED) != null) {
      count.incrementAndGet();
    }
    attributes.putAttribute(TRIED, true);
  }

  long count() {
    return count.get();
  }
}
