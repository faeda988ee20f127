package dev.weir.benchmarks.crash;

import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** The two queues of readings, as their sender sees them. */
final class Queues implements AutoCloseable {
  static final int BATCH = 10;

  private final SqsClient sqs;
  private final List<String> urls;
  private int batches;

  Queues(String endpoint) {
    // A send that was tried again could make two messages of one, which nobody could tell apart.
    sqs =
        SqsClient.builder()
            .overrideConfiguration(client -> client.retryStrategy(AwsRetryStrategy.doNotRetry()))
            .credentialsProvider(() -> AwsBasicCredentials.create("weir", "weir-local"))
            .region(Region.US_EAST_1)
            .endpointOverride(URI.create(endpoint))
            .build();
    urls =
        Stream.of("east", "west")
            .map(name -> sqs.createQueue(queue -> queue.queueName(name)).queueUrl())
            .toList();
  }

  void send(List<Event> batch) {
    String url = urls.get(batches++ % urls.size());
    List<SendMessageBatchRequestEntry> entries = new ArrayList<>();
    for (Event event : batch) {
      entries.add(
          SendMessageBatchRequestEntry.builder()
              .id("m" + entries.size())
              .messageBody(event.body())
              .build());
    }
    if (!sqs.sendMessageBatch(request -> request.queueUrl(url).entries(entries))
        .failed()
        .isEmpty()) {
      throw new IllegalStateException(url + " has refused a message");
    }
  }

  /** The messages that have not been deleted, hidden or not. */
  long left() {
    List<QueueAttributeName> counts =
        List.of(
            QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES,
            QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE);
    return urls.stream()
        .map(url -> sqs.getQueueAttributes(queue -> queue.queueUrl(url).attributeNames(counts)))
        .flatMap(answer -> answer.attributes().values().stream())
        .mapToLong(Long::parseLong)
        .sum();
  }

  @Override
  public void close() {
    sqs.close();
  }
}
