package dev.weir.sqs.receive;

import dev.weir.sqs.acknowledge.Claim;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A row's record. Connect hands this very object back when Kafka has acknowledged it. */
public final class RowRecord extends SourceRecord {
  private final Claim claim;

  public RowRecord(
      Claim claim,
      ReadOffsets offsets,
      String topic,
      @Nullable Integer partition,
      SchemaAndValue key,
      SchemaAndValue value,
      ConnectHeaders headers) {
    super(
        offsets.partition(),
        ReadOffsets.READING,
        topic,
        partition,
        key.schema(),
        key.value(),
        value.schema(),
        value.value(),
        null,
        headers);
    this.claim = claim;
  }

  public Claim claim() {
    return claim;
  }
}
